/** A made-up later format. Run as a program, this migrates the store that it is given. */
import { openLedger } from '../../../../src/ledger/database/ledger';
import { MIGRATIONS } from '../../../../src/ledger/database/migrations';
import { storeAt } from '../../../../src/store/paths';

export const NEXT_FORMAT = [
  ...MIGRATIONS,
  'ALTER TABLE receipts ADD COLUMN padding BLOB',
  // More than SQLite's cache holds, so that pages reach the disk before the commit.
  'UPDATE receipts SET padding = zeroblob(200000)',
  'CREATE TABLE later (path TEXT)',
  'INSERT INTO later SELECT path FROM receipts',
  'UPDATE receipts SET padding = NULL',
];

if (require.main === module) openLedger(storeAt(process.argv[2]), Date.now, NEXT_FORMAT).close();
