/**
 * The terms of the index: each part of a text, and each pair of neighbouring parts, written `_first_second`. The pairs
 * tell `src/index.ts` from a session that only has `src`, `index` and `ts` in different places.
 */
import { runsOf, type Word } from '../../text/search-words';
import type { Ledger } from '../database/ledger';

/** As in the table's definition. */
const LONGEST_INDEXED_PREFIX = 4;
const MOST_COMPLETIONS = 64;
/** Reading this many sessions costs about as much as completing one word. */
const FEW_SESSIONS = 3;

const pair = (first: string, second: string): string => `_${first}_${second}`;

export function documentOf(texts: Iterable<{ text: string }>): string {
  const stretches = new Set<string>();
  for (const { text } of texts) for (const stretch of text.split(/\s+/)) stretches.add(stretch);
  const terms = new Set<string>();
  for (const run of runsOf([...stretches].join(' '))) {
    for (const [index, { forms }] of run.entries()) {
      const next = run[index + 1]?.forms[0];
      for (const form of forms) {
        terms.add(form);
        if (next !== undefined) terms.add(pair(form, next));
      }
    }
  }
  return [...terms].join(' ');
}

/** An FTS5 query that finds every session with these words, and seldom another. A part has no ASCII punctuation. */
export function queryOf(ledger: Ledger, words: readonly Word[]): string {
  // Completing a word costs more in a larger index, and is needless if the words' first letters leave few sessions.
  const rough = joined(
    words,
    (prefix) => `"${Array.from(prefix).slice(0, LONGEST_INDEXED_PREFIX).join('')}"*`,
  );
  const found = ledger.column(
    `SELECT 1 FROM search_terms WHERE search_terms MATCH ? LIMIT ${FEW_SESSIONS + 1}`,
    rough,
  );
  return found.length <= FEW_SESSIONS ? rough : joined(words, (prefix) => beginningWith(ledger, prefix));
}

function joined(words: readonly Word[], prefixQuery: (prefix: string) => string): string {
  return words
    .flatMap(({ parts, mayGoOn }) => {
      const terms =
        parts.length === 1 ? parts : parts.slice(1).map((part, at) => pair(parts[at] ?? '', part));
      return terms.map((term, at) => (mayGoOn && at === terms.length - 1 ? prefixQuery(term) : `"${term}"`));
    })
    .join(' AND ');
}

/** For a prefix that has no index of its own, FTS5 first gathers all its documents. Whole terms are read only as needed. */
function beginningWith(ledger: Ledger, prefix: string): string {
  if (Array.from(prefix).length <= LONGEST_INDEXED_PREFIX) return `"${prefix}"*`;
  const terms = [prefix];
  while (terms.length <= MOST_COMPLETIONS) {
    // A space sorts before every character of a term.
    const [next] = ledger.column<string>(
      "SELECT term FROM search_vocabulary WHERE term >= ? || ' ' ORDER BY term LIMIT 1",
      terms.at(-1),
    );
    if (!next?.startsWith(prefix)) return `("${terms.join('" OR "')}")`;
    terms.push(next);
  }
  return `"${prefix}"*`;
}
