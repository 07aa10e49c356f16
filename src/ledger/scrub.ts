import type { Ledger } from './database';

/** Writers wait while we wait for a reader, and a reader may be a database browser that was left open. */
const READER_WAIT_MS = 2000;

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
  // While a reader holds on, each rewrite would only add another copy of the ledger to the WAL.
  if (!emptyWal(ledger)) return false;
  ledger.execute('VACUUM');
  if (!emptyWal(ledger)) return false;
  ledger.run('UPDATE housekeeping SET scrub_pending = 0 WHERE scrub_pending = ?', requests);
  // Only for the space that this last write took.
  emptyWal(ledger);
  return true;
}

/** Returns false if another connection was still using it. */
export function emptyWal(ledger: Ledger): boolean {
  const usual = ledger.number('SELECT timeout FROM pragma_busy_timeout');
  ledger.execute(`PRAGMA busy_timeout = ${READER_WAIT_MS}`);
  try {
    return ledger.number('PRAGMA wal_checkpoint(TRUNCATE)') === 0;
  } finally {
    ledger.execute(`PRAGMA busy_timeout = ${usual}`);
  }
}
