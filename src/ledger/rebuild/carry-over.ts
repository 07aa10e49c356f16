/** Copies the rows that can be read into the new ledger, and gathers what the old indexes know of the others. */
import type { Layout } from './layout';
import type { NewLedger, Row, Table } from './new-ledger';
import type { Value } from './records';
import type { Entry, Trees } from './trees';

/** What is left of a lost row: the columns that its table's indexes hold, and the names of those indexes. */
export interface Remains {
  known: Row;
  indexes: Set<string>;
}

export interface Carried {
  /** False if rows may be lost besides those in `remains`. */
  isCounted: boolean;
  remains: Remains[];
}

interface Source {
  trees: Trees;
  layout: Layout;
}

/** The new ledger must have the damaged one's format. The result is by table. */
export function carryOver(source: Source, ledger: NewLedger): Map<string, Carried> {
  // A trigger has already had its effect on the rows.
  const triggers = ledger.all<{ name: string; sql: string }>(
    "SELECT name, sql FROM sqlite_schema WHERE type = 'trigger'",
  );
  for (const { name } of triggers) ledger.connection.exec(`DROP TRIGGER ${name}`);
  const carried = new Map(ledger.tables().map((table) => [table.name, carryTable(source, table, ledger)]));
  for (const { sql } of triggers) ledger.connection.exec(sql);
  const isCounted = walk(source, 'sqlite_sequence', ({ values: [table, last] }) => {
    if (typeof table !== 'string' || typeof last !== 'number' || !carried.has(table)) return;
    if (
      ledger.run(
        'UPDATE sqlite_sequence SET seq = max(seq, CAST(? AS INTEGER)) WHERE name = ?',
        last,
        table,
      ) === 0
    )
      ledger.run('INSERT INTO sqlite_sequence VALUES (?, CAST(? AS INTEGER))', table, last);
  });
  return carried.set('sqlite_sequence', { isCounted, remains: [] });
}

function walk({ trees, layout }: Source, name: string, take: (entry: Entry) => void): boolean {
  const tree = layout.trees.get(name);
  return tree !== undefined && trees.walk(tree, take);
}

function carryTable(source: Source, table: Table, ledger: NewLedger): Carried {
  // The rows that a migration put in come back only if the old ones are lost.
  const initial = ledger.all(`DELETE FROM ${table.name} RETURNING *`);
  let refused = 0;
  const isWalkWhole = walk(source, table.name, (entry) => {
    if (!insertEntry(ledger, table, entry)) refused += 1;
  });
  for (const row of initial) ledger.insert(table.name, Object.keys(row), Object.values(row));
  const isWhole = isWalkWhole && refused === 0;
  const { remains, hasFullIndex } = findRemains(source, table, ledger);
  // When the table looks whole, an entry that only one index has is that index's own damage.
  if (isWhole) return { isCounted: true, remains: remains.filter(({ indexes }) => indexes.size > 1) };
  return { isCounted: hasFullIndex, remains };
}

/** A row from before a column was added has fewer values, and gets that column's default. */
function insertEntry(ledger: NewLedger, { name, stored, key }: Table, { rowid, values }: Entry): boolean {
  if (values.length === 0 || values.length > stored.length) return false;
  const columns = stored.slice(0, values.length);
  if (rowid === undefined) return ledger.insert(name, columns, values);
  // The record holds NULL in place of an INTEGER PRIMARY KEY.
  const keyAt = columns.indexOf(key[0] ?? '');
  if (keyAt < 0) return ledger.insert(name, [...columns, 'rowid'], [...values, rowid]);
  return values[keyAt] === null && ledger.insert(name, columns, values.with(keyAt, rowid));
}

function findRemains(
  source: Source,
  table: Table,
  ledger: NewLedger,
): { remains: Remains[]; hasFullIndex: boolean } {
  const byKey = new Map<string, Remains>();
  const find = `SELECT 1 AS found FROM ${table.name} WHERE ${table.key.map((column) => `"${column}" = ?`).join(' AND ')}`;
  let hasFullIndex = false;
  for (const { name, columns, isPartial } of table.indexes) {
    const keyPositions = table.key.map((column) => columns.indexOf(column));
    const isWhole = walk(source, name, ({ values }) => {
      const key = keyPositions.map((position): Value => values[position] ?? null);
      if (values.length !== columns.length || ledger.row(find, key).found) return;
      const remains = byKey.get(key.join('\0')) ?? { known: {}, indexes: new Set() };
      byKey.set(key.join('\0'), remains);
      remains.indexes.add(name);
      columns.forEach((column, position) => {
        if (table.stored.includes(column)) remains.known[column] = values[position];
      });
    });
    hasFullIndex ||= isWhole && !isPartial;
  }
  return { remains: [...byKey.values()], hasFullIndex };
}
