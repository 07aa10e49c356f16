/** Keeps what was deleted from coming back with an event that is repeated or late. */
import type { Ledger } from '../database/ledger';
import { deletionTime, findSession, identityOf, mainOf, type SessionKey } from '../database/session-rows';
import type { Arrival } from '../record/arrival';

export const anyDeleted = (ledger: Ledger): boolean => ledger.get('SELECT 1 FROM tombstones') !== undefined;

/** Every deletion raises the stored time, because the session's next public id is made from it and must be new. */
export function markDeleted(ledger: Ledger, key: SessionKey, until: number): void {
  ledger.run(
    `INSERT INTO tombstones (identity, deleted_at) VALUES (?, ?)
     ON CONFLICT DO UPDATE SET deleted_at = max(deleted_at + 1, excluded.deleted_at)`,
    identityOf(ledger, key),
    until,
  );
}

/** Whether the session, named as in an event, was deleted at or after `time`. */
export function wasDeleted(
  ledger: Ledger,
  key: Omit<SessionKey, 'source'> & { source: string },
  time: number,
): boolean {
  const [source] = ledger.column<number>('SELECT id FROM sources WHERE uri IS ?', key.source);
  return source !== undefined && time <= (deletionTime(ledger, { ...key, source }) ?? -Infinity);
}

/**
 * Whether the event is dated before its session's deletion. A descendant that we first hear of after the deletion is
 * marked as deleted too, so that its other events, which do not name the parent, also stay out.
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
