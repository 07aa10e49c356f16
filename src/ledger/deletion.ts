import { releaseContents } from './contents';
import type { Ledger } from './database';
import { forgetShortcuts } from './event-history';
import { deletionTime, identityOf, sessionById, subtreeOf, touchRoot, type SessionKey } from './sessions';
import { spawningCalls } from './spawning-calls';

const MEMBERS = '(SELECT value FROM json_each(@members))';

/** What deleting a session would take. Each count includes its descendants'. */
export interface DeletionExtent {
  descendants: number;
  prompts: number;
  calls: number;
  changes: number;
  files: number;
}

export function deletionExtent(ledger: Ledger, session: number): DeletionExtent {
  const members = { members: JSON.stringify(subtreeOf(ledger, session)) };
  const count = (what: string, from: string): number =>
    ledger.number(`SELECT count(${what}) FROM ${from} IN ${MEMBERS}`, members);
  return {
    descendants: count('native_session', 'sessions WHERE id') - 1,
    prompts: count('prompt', 'turns WHERE session_id'),
    calls: count('*', 'calls WHERE session_id'),
    changes: count('*', 'receipts WHERE session_id'),
    files: count('DISTINCT path', 'receipts WHERE session_id'),
  };
}

/** Whether the session with this identity on the wire was deleted at or after `time`. */
export function wasDeleted(
  ledger: Ledger,
  key: Omit<SessionKey, 'source'> & { source: string },
  time: number,
): boolean {
  const [source] = ledger.column<number>('SELECT id FROM sources WHERE uri IS ?', key.source);
  return source !== undefined && time <= (deletionTime(ledger, { ...key, source }) ?? -Infinity);
}

/**
 * Deletes a session with its descendants. Of a child, its receipts stay under the root, with an origin
 * of four fields. The caller decides whether the freed space is also scrubbed.
 */
export function deleteSession(ledger: Ledger, session: number, time: number): void {
  const ids = subtreeOf(ledger, session);
  const members = { members: JSON.stringify(ids), time };
  for (const id of ids) eraseSpawningCall(ledger, id);
  for (const key of livingKeys(ledger, members)) {
    ledger.run(
      'INSERT OR REPLACE INTO tombstones (identity, deleted_at) VALUES (?, ?)',
      identityOf(ledger, key),
      key.until,
    );
    forgetRejected(ledger, key);
  }
  ledger.run(
    `UPDATE sessions SET forked_from = NULL WHERE fork AND (source_id, forked_from) IN
       (SELECT source_id, native_session FROM sessions WHERE id IN ${MEMBERS} AND native_agent = '')`,
    members,
  );
  const contents = dropEvidence(ledger, ids, 'deleted');
  if (sessionById(ledger, session).root_id === session) {
    ledger.run(`DELETE FROM sessions WHERE id IN ${MEMBERS}`, members);
    ledger.run('DELETE FROM roots WHERE id = ?', session);
  } else {
    reduceToOrigins(ledger, members);
    touchRoot(ledger, session);
  }
  releaseContents(ledger, contents);
  forgetShortcuts(ledger);
}

/** A clock that ran ahead must not let a session's own recorded events back in. */
function livingKeys(ledger: Ledger, members: object): (SessionKey & { until: number })[] {
  return ledger.all(
    `SELECT source_id AS source, native_session AS session, native_agent AS agent,
       max(@time, coalesce((SELECT max(time) FROM events WHERE session_id = sessions.id), @time)) AS until
     FROM sessions WHERE id IN ${MEMBERS} AND deleted_at IS NULL`,
    members,
  );
}

function eraseSpawningCall(ledger: Ledger, session: number): void {
  for (const call of spawningCalls(ledger, session)) {
    const erased = ledger.get<{ native_id: string }>(
      'UPDATE calls SET command = NULL, detail = NULL, erased = 1 WHERE id = ? RETURNING native_id',
      call,
    );
    ledger.run('DELETE FROM rejected WHERE instr(text, ?)', erased?.native_id);
  }
}

/** A rejected event has no owner we can trust, so any that names the session goes, and any that names none. */
function forgetRejected(ledger: Ledger, { session, agent }: SessionKey): void {
  ledger.run(
    `DELETE FROM rejected WHERE instr(text, ?) OR NOT instr(text, '"session"')`,
    JSON.stringify(agent || session).slice(1, -1),
  );
}

/** Takes the bytes out of the sessions' receipts, and returns the contents that may now be unused. */
export function dropEvidence(
  ledger: Ledger,
  sessions: number[],
  reason: 'deleted' | 'expired',
): (number | null)[] {
  const members = { members: JSON.stringify(sessions), reason };
  // Other sessions' observations of these paths hold the same bytes, and would claim the changes if derived again.
  // Their receipts stay as they are. A person's save is kept while a call that it must be taken out of is open.
  const observed = ledger.all<Record<string, number | null>>(
    `DELETE FROM observations WHERE session_id IN ${MEMBERS} OR (
       path IN (SELECT path FROM receipts WHERE session_id IN ${MEMBERS})
       AND NOT (claim = 'person' AND EXISTS (
         SELECT 1 FROM calls WHERE watched_until = ${Number.MAX_SAFE_INTEGER} AND ended_at IS NULL
           AND started_at <= time AND calls.session_id NOT IN ${MEMBERS})))
     RETURNING before_content, after_content`,
    members,
  );
  const theirs = `session_id IN ${MEMBERS} OR witness_id IN ${MEMBERS}`;
  const held = ledger.all<Record<string, number | null>>(
    `SELECT before_content, after_content FROM receipts WHERE ${theirs}`,
    members,
  );
  ledger.run(
    `UPDATE roots SET revision = revision + 1
     WHERE id IN (SELECT root_id FROM sessions WHERE id IN (SELECT session_id FROM receipts WHERE ${theirs}))`,
    members,
  );
  ledger.run(
    `UPDATE receipts SET before_content = NULL, before_state = iif(before_state = 'bytes', @reason, before_state),
       after_content = NULL, after_state = iif(after_state = 'bytes', @reason, after_state) WHERE ${theirs}`,
    members,
  );
  return [...observed, ...held].flatMap((row) => Object.values(row));
}

function reduceToOrigins(ledger: Ledger, members: object): void {
  ledger.run(`DELETE FROM receipts WHERE session_id IN ${MEMBERS} AND attribution IS NULL`, members);
  ledger.run(
    `UPDATE receipts SET turn_id = NULL, call_id = NULL, event_id = NULL, twin_event_id = NULL
     WHERE session_id IN ${MEMBERS}`,
    members,
  );
  // The root stays visible wherever its files are.
  ledger.run(
    `INSERT OR IGNORE INTO places SELECT root_id, folder FROM places JOIN sessions ON sessions.id = session_id
     WHERE session_id IN ${MEMBERS} AND EXISTS (
       SELECT 1 FROM receipts WHERE receipts.session_id = sessions.id AND substr(path, 1, length(folder)) = folder)`,
    members,
  );
  for (const table of ['events', 'calls', 'turns', 'places']) {
    ledger.run(`DELETE FROM ${table} WHERE session_id IN ${MEMBERS}`, members);
  }
  ledger.run(
    `UPDATE sessions SET deleted_at = @time, title = iif(title_source = 'prompt', NULL, title),
       title_source = NULL, titled_at = NULL, spawn_call = NULL, source_id = NULL, native_session = NULL,
       native_agent = NULL, own_agent = NULL, harness = NULL, fork = 0, forked_from = NULL, cwd = NULL,
       state = NULL, state_at = NULL, started_at = NULL, last_activity = NULL, archived_at = NULL
     WHERE id IN ${MEMBERS} AND deleted_at IS NULL`,
    members,
  );
}
