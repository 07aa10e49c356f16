import Sqlite from 'better-sqlite3';
import { readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';

/** Overwrites the first page of a table or index, in a ledger whose WAL is empty. */
export function breakPageOf(ledger: string, name: string) {
  const database = new Sqlite(ledger);
  const page = database.prepare('SELECT rootpage FROM sqlite_schema WHERE name = ?').pluck().get(name);
  const size = database.pragma('page_size', { simple: true });
  database.close();
  writeFileSync(ledger, readFileSync(ledger).fill(0x5a, (page - 1) * size, page * size));
}

export const DAMAGE = {
  'is not SQLite': (ledger: string) => writeFileSync(ledger, 'Something else was saved here.\n'.repeat(500)),
  'is cut short': (ledger: string) => truncateSync(ledger, statSync(ledger).size / 2),
  'is cut to nothing': (ledger: string) => truncateSync(ledger),
  'has a broken page': (ledger: string) => breakPageOf(ledger, 'events'),
};
