/**
 * Tracks uploads that an event named but the ledger did not keep, such as tool output, to erase them with its session.
 */
import type { AhpEvent } from '../../protocol/events';
import type { Ledger } from '../database/ledger';

/** Without a recorded event, the upload has no owner and goes with the next deletion. */
export function noteUnusedUpload(ledger: Ledger, ref: string, event: AhpEvent | undefined): void {
  ledger.run(
    `INSERT OR IGNORE INTO unused_uploads (ref, time, event_id) VALUES (?, ?,
       (SELECT events.id FROM events JOIN sources ON sources.id = source_id WHERE uri IS ? AND native_id IS ?))`,
    ref,
    ledger.now(),
    event?.source ?? null,
    event?.id ?? null,
  );
}

export function removeOwnerlessUploads(ledger: Ledger, remove: (ref: string) => void): void {
  const refs = ledger.column<string>('SELECT ref FROM unused_uploads WHERE event_id IS NULL');
  for (const ref of refs) remove(ref);
  ledger.run(
    'DELETE FROM unused_uploads WHERE ref IN (SELECT value FROM json_each(?))',
    JSON.stringify(refs),
  );
}
