/**
 * The terms of the index: each part of a text, and each pair of neighbouring parts, written `_first_second`. The pairs
 * tell `src/index.ts` from a session that only has `src`, `index` and `ts` in different places.
 */
import { runsOf, type Word } from '../../text/search-words';
import type { Ledger } from '../database/ledger';

/** As in the table's definition. */
const LONGEST_INDEXED_PREFIX = 4;
const MOST_COMPLETIONS = 64;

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
  return words
    .flatMap(({ parts, mayGoOn }) => {
      const terms =
        parts.length === 1 ? parts : parts.slice(1).map((part, at) => pair(parts[at] ?? '', part));
      return terms.map((term, at) =>
        mayGoOn && at === terms.length - 1 ? beginningWith(ledger, term) : `"${term}"`,
      );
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
