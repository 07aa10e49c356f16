/**
 * Keeps the search index. Recording only queues the session that changed. A search reads the queued sessions
 * themselves, so its answer never depends on how far the index has got.
 */
import type { Ledger } from '../database/ledger';
import { textsOf } from './session-texts';
import { documentOf } from './terms';

/** So many of the newest sessions stay in the queue, because they are likely to change again. */
export const LEFT_IN_QUEUE = 16;

/** A session and its last activity. */
export interface Dated {
  session: number;
  time: number;
}

/** A transaction ends after this long, so that recording never waits for the index. */
const TRANSACTION_MS = 200;

/** The queued sessions that are not deleted, newest first. */
export function queuedSessions(ledger: Ledger): Dated[] {
  return ledger.all(
    `SELECT session, last_activity AS time FROM search_queue CROSS JOIN sessions ON id = session
     WHERE deleted_at IS NULL ORDER BY time DESC, session DESC`,
  );
}

/** Indexes queued sessions, newest first, until `left` remain or the time is used up. */
export function updateSearchIndex(ledger: Ledger, budgetMs = Infinity, left = LEFT_IN_QUEUE): void {
  const giveUpAt = performance.now() + budgetMs;
  const isBehind = (): boolean => ledger.number('SELECT count(*) FROM search_queue') > left;
  while (isBehind() && performance.now() < giveUpAt) {
    ledger.write(() => {
      const stopAt = Math.min(giveUpAt, performance.now() + TRANSACTION_MS);
      dropOutdated(ledger);
      indexSessions(ledger, queuedSessions(ledger).slice(left), stopAt);
    });
  }
}

function indexSessions(ledger: Ledger, sessions: readonly Dated[], stopAt: number): void {
  const documents = new Map<number, string>();
  for (const { session, time } of sessions) {
    const id = freeIdFrom(ledger, -time);
    documents.set(id, documentOf(textsOf(ledger, session)));
    ledger.run('INSERT INTO search_documents (id, session) VALUES (?, ?)', id, session);
    ledger.run('DELETE FROM search_queue WHERE session = ?', session);
    if (performance.now() >= stopAt) break;
  }
  // In one go and with rising ids, because otherwise FTS5 writes a segment for each document.
  for (const [id, terms] of documents)
    ledger.run('INSERT INTO search_terms (rowid, terms) VALUES (CAST(? AS INTEGER), ?)', id, terms);
}

function freeIdFrom(ledger: Ledger, first: number): number {
  return ledger.number(
    `WITH RECURSIVE tried (id) AS (
       SELECT CAST(? AS INTEGER) UNION ALL SELECT id + 1 FROM tried JOIN search_documents USING (id))
     SELECT max(id) FROM tried`,
    first,
  );
}

/** Takes the queued sessions' documents out of the index, and the deleted sessions out of the queue. */
function dropOutdated(ledger: Ledger): void {
  const outdated = 'FROM search_documents WHERE session IN search_queue';
  ledger.run(`DELETE FROM search_terms WHERE rowid IN (SELECT id ${outdated})`);
  ledger.run(`DELETE ${outdated}`);
  ledger.run(
    'DELETE FROM search_queue WHERE NOT EXISTS (SELECT 1 FROM sessions WHERE id = session AND deleted_at IS NULL)',
  );
}

/** FTS5 only marks a document as deleted. This rewrites the index without the terms of any text that is gone. */
export function purgeSearchIndex(ledger: Ledger): void {
  ledger.write(() => {
    dropOutdated(ledger);
    ledger.run("INSERT INTO search_terms (search_terms) VALUES ('optimize')");
  });
}
