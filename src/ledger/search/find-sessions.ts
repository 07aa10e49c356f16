/** The index only names the sessions worth reading. A session's own texts decide whether it matches. */
import type { Found, SearchResult } from '../../model/search';
import { excerptOf, findWords, folded, mayHold, type Word, wordsOf } from '../../text/search-words';
import { LedgerUnavailable } from '../database/failures';
import type { Ledger } from '../database/ledger';
import { numberOfTurn } from '../query/numbered-turns';
import { readSessionRecord } from '../query/sessions';
import { type Dated, queuedSessions, updateSearchIndex } from './indexing';
import { type SessionText, textsOf } from './session-texts';
import { queryOf } from './terms';

const EXCERPT_LENGTH = 200;

/** The sessions that hold every word of the query, each in any of its texts. Call it outside a transaction. */
export function findSessions(ledger: Ledger, query: string, limit: number): Found {
  try {
    updateSearchIndex(ledger);
  } catch (error) {
    // On a full disk the queued sessions are read one by one, which is only slower.
    if (!(error instanceof LedgerUnavailable)) throw error;
  }
  const words = wordsOf(query);
  if (words.length === 0) return { results: [], more: false };
  return ledger.read(() => {
    const results: SearchResult[] = [];
    for (const { session } of candidates(ledger, words, limit + 1)) {
      const best = bestText(ledger, session, words);
      if (!best) continue;
      if (results.length === limit) return { results, more: true };
      results.push(resultOf(ledger, session, best, words));
    }
    return { results, more: false };
  });
}

/** The queued sessions and those that the index finds, newest first. */
function* candidates(ledger: Ledger, words: readonly Word[], pageSize: number): Generator<Dated> {
  const queued = queuedSessions(ledger).reverse();
  for (const indexed of indexedSessions(ledger, queryOf(ledger, words), pageSize)) {
    yield* queued.splice(queued.findLastIndex(({ time }) => time < indexed.time) + 1).reverse();
    yield indexed;
  }
  yield* queued.reverse();
}

function* indexedSessions(ledger: Ledger, query: string, pageSize: number): Generator<Dated> {
  for (let before: number | undefined = Number.MAX_SAFE_INTEGER; before !== undefined;) {
    const page: Dated[] = ledger.all(
      `SELECT session, -id AS time FROM search_terms CROSS JOIN search_documents ON id = search_terms.rowid
       WHERE search_terms MATCH @query AND search_terms.rowid > -CAST(@before AS INTEGER) AND session NOT IN search_queue
       ORDER BY search_terms.rowid LIMIT @pageSize`,
      { query, before, pageSize },
    );
    yield* page;
    before = page[pageSize - 1]?.time;
  }
}

/**
 * The first of the texts that hold the most words. Undefined if some word is in none. The title is shown in any case,
 * so one word that it lacks counts for more than all that it has.
 */
function bestText(ledger: Ledger, session: number, words: readonly Word[]): SessionText | undefined {
  const [title] = ledger.column<string | null>('SELECT title FROM sessions WHERE id = ?', session);
  const inTitle = findWords(title ?? '', words);
  const scoreOf = (held: readonly Word[]): number =>
    held.reduce((sum, word) => sum + (inTitle.has(word) ? 1 : words.length), 0);
  const missing = new Set(words);
  let best: SessionText | undefined;
  let bestScore = 0;
  for (const each of textsOf(ledger, session)) {
    const plain = folded(each.text);
    const likely = words.filter((word) => mayHold(plain, word));
    if (scoreOf(likely) <= bestScore && !likely.some((word) => missing.has(word))) continue;
    const found = [...findWords(each.text, likely).keys()];
    for (const word of found) missing.delete(word);
    if (scoreOf(found) > bestScore) [best, bestScore] = [each, scoreOf(found)];
    if (found.length === words.length) break;
  }
  return missing.size === 0 ? best : undefined;
}

function resultOf(
  ledger: Ledger,
  session: number,
  { kind, text, turn }: SessionText,
  words: readonly Word[],
): SearchResult {
  return {
    session: readSessionRecord(ledger, session),
    kind,
    turn: numberOfTurn(ledger, session, turn),
    text: ['title', 'path', 'commit'].includes(kind) ? text : excerptOf(text, words, EXCERPT_LENGTH),
  };
}
