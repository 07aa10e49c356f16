/** Keeps what was deleted from coming back with an event that is repeated or late. */
import type { Ledger } from '../database/ledger';
import { deletionTime, findSession, identityOf, mainOf, type SessionKey } from '../database/session-rows';
import type { Arrival } from '../record/arrival';

export const anyDeleted = (ledger: Ledger): boolean => ledger.get('SELECT 1 FROM tombstones') !== undefined;

/** The time only ever moves on, since a session's next id is made from it. */
export function markDeleted(ledger: Ledger, key: SessionKey, until: number): void {
  ledger.run(
    `INSERT INTO tombstones (identity, deleted_at) VALUES (?, ?)
     ON CONFLICT DO UPDATE SET deleted_at = max(deleted_at + 1, excluded.deleted_at)`,
    identityOf(ledger, key),
    until,
  );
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
 * The event is from before its session was deleted. A descendant that we first hear of after the deletion
 * counts as deleted with it, so that its other events, which do not name the parent, stay out too.
 */
export function predatesDeletion(ledger: Ledger, { keys, time }: Arrival): boolean {
  if (!keys || !anyDeleted(ledger)) return false;
  const deletedAt = (key: SessionKey | undefined): number => (key && deletionTime(ledger, key)) ?? -Infinity;
  if (time <= deletedAt(keys.own)) return true;
  if (findSession(ledger, keys.own)) return false;
  const until = Math.max(deletedAt(mainOf(keys.own)), deletedAt(keys.parent));
  if (time > until) return false;
  markDeleted(ledger, keys.own, until);
  return true;
}
