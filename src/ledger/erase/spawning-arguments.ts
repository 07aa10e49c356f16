/**
 * The arguments of a spawning call hold the child's prompt, so they are erased with the child. That also holds when the
 * call, or the link to it, arrives after the deletion.
 */
import { hash } from 'node:crypto';
import type { Ledger } from '../database/ledger';
import { deletionTime, findSession } from '../database/session-rows';
import { possibleSpawningCalls } from '../query/spawning-calls';
import type { Arrival } from '../record/arrival';
import { findEvent } from '../record/event-history';
import { requestScrub } from './scrub';
import { anyDeleted } from './tombstones';

const OPENING_EVENTS = ['session.start', 'turn.start'];

/** The events that the sessions name as their spawning calls. `call` is null while such an event has not arrived. */
function namedCalls(
  ledger: Ledger,
  sessions: number[],
): { source: number; parent: string; call: number | null }[] {
  return ledger.all(
    `SELECT DISTINCT own.source_id AS source, own.parent, up.call_id AS call
     FROM events own LEFT JOIN events up ON up.source_id = own.source_id AND up.native_id = own.parent
     WHERE own.session_id IN (SELECT value FROM json_each(@sessions)) AND own.parent NOTNULL
       AND own.type IN (SELECT value FROM json_each(@opening))
       AND (up.id IS NULL OR (up.type = 'tool.before' AND up.call_id NOTNULL AND up.session_id <> own.session_id))`,
    { sessions: JSON.stringify(sessions), opening: JSON.stringify(OPENING_EVENTS) },
  );
}

/** The calls whose arguments go with the session. A subagent that was continued has several. */
export function callsThatStarted(ledger: Ledger, session: number): number[] {
  const named = namedCalls(ledger, [session]).flatMap(({ call }) => call ?? []);
  return [...named, ...possibleSpawningCalls(ledger, session)];
}

/** Call this while the sessions' events still exist. */
export function eraseSpawningCalls(ledger: Ledger, sessions: number[], time: number): void {
  for (const { source, parent, call } of namedCalls(ledger, sessions)) {
    if (call === null) markCallForErasing(ledger, source, parent, time);
    else eraseCall(ledger, call);
  }
  for (const id of sessions) for (const call of possibleSpawningCalls(ledger, id)) eraseCall(ledger, call);
}

/**
 * Erases a spawning call that a deleted session's event names only after the deletion, even if the event is dropped.
 */
export function eraseCallNamedLate(ledger: Ledger, { event, source, keys }: Arrival): void {
  const { parentEventId, type } = event;
  if (!keys || parentEventId === undefined || !OPENING_EVENTS.includes(type) || !anyDeleted(ledger)) return;
  const deletedAt = deletionTime(ledger, keys.own);
  if (deletedAt === undefined) return;
  const parent = findEvent(ledger, source, parentEventId);
  if (!parent) markCallForErasing(ledger, source, parentEventId, deletedAt);
  if (parent?.type !== 'tool.before' || parent.session_id === findSession(ledger, keys.own)?.id) return;
  const [call] = ledger.column<number>(
    'SELECT id FROM calls WHERE id = ? AND started_at <= ?',
    parent.call_id,
    deletedAt,
  );
  if (call !== undefined && eraseCall(ledger, call)) requestScrub(ledger);
}

/** Erases an arriving call that a deleted session named as its spawner. Call this before recording its arguments. */
export function eraseCallIfMarked(ledger: Ledger, { event, source, time }: Arrival, call: number): void {
  if (event.type !== 'tool.before' || !anyDeleted(ledger)) return;
  const tombstone = ledger.get(
    'SELECT 1 FROM tombstones WHERE identity = ? AND deleted_at >= ?',
    callIdentity(source, event.id),
    time,
  );
  if (tombstone && eraseCall(ledger, call)) requestScrub(ledger);
}

const callIdentity = (source: number, event: string): string =>
  hash('sha256', JSON.stringify([source, event]));

/** Leaves a tombstone for a `tool.before` that has not arrived yet, so that its call is erased when it does. */
function markCallForErasing(ledger: Ledger, source: number, event: string, time: number): void {
  ledger.run(
    'INSERT OR IGNORE INTO tombstones (identity, deleted_at) VALUES (?, ?)',
    callIdentity(source, event),
    time,
  );
}

/** Returns whether anything had been stored: the call's arguments, or a rejected message that names the call. */
function eraseCall(ledger: Ledger, id: number): boolean {
  const call = ledger.get<{ native_id: string; held: number }>(
    'SELECT native_id, coalesce(command, detail) NOTNULL AS held FROM calls WHERE id = ? AND NOT erased',
    id,
  );
  if (!call) return false;
  ledger.run('UPDATE calls SET command = NULL, detail = NULL, erased = 1 WHERE id = ?', id);
  ledger.run(
    `UPDATE roots SET revision = revision + 1
     WHERE id = (SELECT root_id FROM calls JOIN sessions ON sessions.id = session_id WHERE calls.id = ?)`,
    id,
  );
  return call.held + ledger.run('DELETE FROM rejected WHERE instr(text, ?)', call.native_id) > 0;
}
