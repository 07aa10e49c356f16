/** What else changed during a receipt's call. Blame looks there for the lines that the call moved. */
import { isInside } from '../../model/paths';
import type { Ledger } from '../database/ledger';

/** A change of a file whose sides are both known. A side is the hash of its bytes, or null if there was no file. */
export interface NearbyChange {
  path: string;
  before: string | null;
  after: string | null;
  /** Null for a change that has no receipt, such as a person's save. */
  receipt: number | null;
}

const SIDES = `path, iif(b.id, lower(hex(b.hash)), NULL) AS before, iif(a.id, lower(hex(a.hash)), NULL) AS after`;
const CONTENTS = 'LEFT JOIN contents b ON b.id = before_content LEFT JOIN contents a ON a.id = after_content';
const IS_KNOWN = "before_state IN ('bytes', 'absent') AND after_state IN ('bytes', 'absent')";

/** Returns a function that gives a call's changes. Receipts have no index by call, so each session is read once. */
export function callChangesFinder(ledger: Ledger): (call: number) => NearbyChange[] {
  const bySession = new Map<number, Map<number, (NearbyChange & { call: number })[]>>();
  return (call) => {
    const [session] = ledger.column<number>('SELECT session_id FROM calls WHERE id = ?', call);
    if (session === undefined) return [];
    let byCall = bySession.get(session);
    byCall ??= Map.groupBy(
      ledger.all<NearbyChange & { call: number }>(
        `SELECT r.id AS receipt, call_id AS call, ${SIDES} FROM receipts r ${CONTENTS}
         WHERE session_id = ? AND ${IS_KNOWN} ORDER BY time, r.id`,
        session,
      ),
      (change) => change.call,
    );
    bySession.set(session, byCall);
    return byCall.get(call) ?? [];
  };
}

/**
 * What other calls and the person changed in a call's folders while it ran, each with what the call itself found in
 * that file at its end. `found` is undefined if the call saw no change there.
 */
export function changesDuring(
  ledger: Ledger,
  call: number,
): (NearbyChange & { found: string | null | undefined })[] {
  const span = ledger.get<{ since: number; until: number; folders: string }>(
    `SELECT started_at AS since, ended_at AS until, folders FROM calls
     WHERE id = ? AND folders NOTNULL AND ended_at NOTNULL`,
    call,
  );
  if (!span) return [];
  const folders = JSON.parse(span.folders) as string[];
  const seen = ledger.all<NearbyChange & { call: number | null }>(
    `SELECT call_id AS call, ${SIDES},
       (SELECT id FROM receipts WHERE observation_id = o.id AND NOT passed_on
        ORDER BY piece DESC, witness_id LIMIT 1) AS receipt
     FROM observations o INDEXED BY observations_by_time ${CONTENTS}
     WHERE time BETWEEN ? AND ? AND ${IS_KNOWN} ORDER BY time, o.id`,
    span.since,
    span.until,
  );
  const found = new Map(seen.filter((each) => each.call === call).map(({ path, after }) => [path, after]));
  return seen
    .filter((each) => each.call !== call && folders.some((folder) => isInside(each.path, folder)))
    .map((each) => ({ ...each, found: found.get(each.path) }));
}
