import type { Ledger } from './database';

/** Noted in the deleting transaction, so that the scrub still happens after a crash. */
export function requestScrub(ledger: Ledger): void {
  ledger.run('UPDATE housekeeping SET scrub_pending = scrub_pending + 1');
}

/**
 * Deleted rows linger in free pages, in the slack of used ones and in the WAL. Only a rewrite removes them all.
 * `alsoErase` clears the store's other files. Returns false if a reader kept the WAL from being emptied.
 */
export function scrubIfRequested(ledger: Ledger, alsoErase: () => void): boolean {
  const requests = ledger.number('SELECT scrub_pending FROM housekeeping');
  if (requests === 0) return true;
  alsoErase();
  ledger.execute('VACUUM');
  if (ledger.number('PRAGMA wal_checkpoint(TRUNCATE)') !== 0) return false;
  ledger.run('UPDATE housekeeping SET scrub_pending = 0 WHERE scrub_pending = ?', requests);
  return true;
}
