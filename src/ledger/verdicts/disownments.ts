/**
 * The person's verdicts that a change was not a session's. A verdict names a session, a path and a span of time, and
 * not a receipt, because receipts are derived again when later facts arrive.
 */
import type { DisownedFile } from '../../model/verdict';
import type { Ledger } from '../database/ledger';
import { subtreeOf } from '../database/session-rows';
import { originById } from '../query/receipts';
import { type JudgedSpan, settle } from './settle';

/** Records one verdict for each receipt of a file, and returns their ids. */
export function addDisownments(ledger: Ledger, file: string, receipts: readonly number[]): number[] {
  const added = ledger.all<JudgedSpan & { id: number }>(
    `INSERT INTO disownments (session_id, file, path, since, time)
     SELECT DISTINCT session_id, ?, path, since, time FROM receipts WHERE id IN (SELECT value FROM json_each(?))
     RETURNING id, path, since, time AS until`,
    file,
    JSON.stringify(receipts),
  );
  for (const span of added) settle(ledger, span);
  return added.map(({ id }) => id);
}

/** Returns how many of the verdicts were still there. */
export function removeDisownments(ledger: Ledger, ids: readonly number[]): number {
  const removed = ledger.all<JudgedSpan>(
    'DELETE FROM disownments WHERE id IN (SELECT value FROM json_each(?)) RETURNING path, since, time AS until',
    JSON.stringify(ids),
  );
  for (const span of removed) settle(ledger, span);
  return removed.length;
}

/** The latest first. With a session, only its own and its descendants'. */
export function disownedFiles(ledger: Ledger, session?: number): DisownedFile[] {
  return ledger
    .all<{ session: number; root: string; file: string; ids: string; paths: string }>(
      `SELECT session_id AS session, root.public_id AS root, file,
         json_group_array(verdict.id) AS ids, json_group_array(DISTINCT path) AS paths
       FROM disownments verdict JOIN sessions s ON s.id = session_id JOIN sessions root ON root.id = s.root_id
       WHERE @members IS NULL OR session_id IN (SELECT value FROM json_each(@members))
       GROUP BY session_id, file ORDER BY max(verdict.id) DESC`,
      { members: session === undefined ? null : JSON.stringify(subtreeOf(ledger, session)) },
    )
    .map((row) => ({
      origin: originById(ledger, row.session),
      root: row.root,
      path: row.file,
      recordedPaths: JSON.parse(row.paths) as string[],
      verdicts: JSON.parse(row.ids) as number[],
    }));
}

/**
 * Removes the verdicts of sessions that are being deleted. What those settled for other sessions stays settled, since
 * the changes that left cannot come back.
 */
export function forgetDisownments(ledger: Ledger, sessions: readonly number[]): void {
  const ofSessions = 'session_id IN (SELECT value FROM json_each(?))';
  const ids = JSON.stringify(sessions);
  if (ledger.run(`DELETE FROM disownments WHERE ${ofSessions}`, ids) === 0) return;
  ledger.run(`UPDATE rivals SET session_id = NULL WHERE cleared AND ${ofSessions}`, ids);
  ledger.run(
    `UPDATE receipts SET inherited_from = NULL WHERE inherited_from IN (SELECT id FROM receipts WHERE ${ofSessions})`,
    ids,
  );
}
