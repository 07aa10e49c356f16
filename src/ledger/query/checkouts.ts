/** What our hook saw of git: the checkouts that sessions worked in, and the commits that their calls made. */
import type { Checkout } from '../../model/checkout';
import type { Ledger } from '../database/ledger';

/** Each top once, with the repository that it was last seen in. The index is read in jumps, from one top to the next. */
export function recordedCheckouts(ledger: Ledger): Checkout[] {
  return ledger.all<Checkout>(
    `WITH RECURSIVE tops (top) AS (
       SELECT min(top) FROM checkouts
       UNION ALL SELECT (SELECT min(top) FROM checkouts WHERE top > tops.top) FROM tops WHERE top NOTNULL)
     SELECT top, (SELECT repository FROM checkouts WHERE top = tops.top ORDER BY time DESC LIMIT 1) AS repository
     FROM tops WHERE top NOTNULL`,
  );
}

/** Newest first. */
export function commitsByAgents(ledger: Ledger, repository: string, limit: number): string[] {
  return ledger.column<string>(
    'SELECT hash FROM commits WHERE repository = ? ORDER BY time DESC LIMIT ?',
    repository,
    limit,
  );
}

/** The roots whose calls made these commits. */
export function rootsOfCommits(ledger: Ledger, repository: string, hashes: readonly string[]): number[] {
  return ledger.column<number>(
    `SELECT DISTINCT root_id FROM commits JOIN calls ON calls.id = call_id JOIN sessions ON sessions.id = session_id
     WHERE repository = ? AND hash IN (SELECT value FROM json_each(?))`,
    repository,
    JSON.stringify(hashes),
  );
}
