/** The ledger that is being built, and what its schema says about its tables. */
import type Sqlite from 'better-sqlite3';
import { codeOf } from '../../model/refusal';
import type { Value } from './records';

export type Row = Partial<Record<string, Value>>;

export interface Table {
  name: string;
  /** The columns in the order in which a record holds them. */
  stored: string[];
  /** The columns of the primary key. `rowid` if none is declared. */
  key: string[];
  /** `columns` are in the order of an index entry, which ends with the row's key. */
  indexes: { name: string; columns: string[]; isPartial: boolean }[];
}

export interface Reference {
  table: string;
  column: string;
  /** The table whose `id` the column holds. */
  target: string;
  /** Whether the row makes no sense without its target. */
  isNeeded: boolean;
  /** Whether it is a foreign key. */
  isDeclared: boolean;
}

export class NewLedger {
  private readonly statements = new Map<string, Sqlite.Statement>();

  constructor(readonly connection: Sqlite.Database) {}

  all<Found = Row>(sql: string, ...parameters: unknown[]): Found[] {
    return this.prepared(sql).all(...parameters) as Found[];
  }

  /** The first row, or one without values. */
  row(sql: string, ...parameters: unknown[]): Row {
    return (this.prepared(sql).get(...parameters) as Row | undefined) ?? {};
  }

  /** Returns how many rows changed. */
  run(sql: string, ...parameters: unknown[]): number {
    return this.prepared(sql).run(...parameters).changes;
  }

  /** Returns false if the table's types or constraints refuse the row, as they do most of what damage makes up. */
  insert(table: string, columns: string[], values: (Value | undefined)[]): boolean {
    try {
      this.run(
        `INSERT INTO ${table} ("${columns.join('", "')}") VALUES (${columns.map(() => '?').join()})`,
        values,
      );
      return true;
    } catch (error) {
      if (/^SQLITE_(CONSTRAINT|MISMATCH)/.test(codeOf(error) ?? '')) return false;
      throw error;
    }
  }

  /** Without those of the search index, which is made anew. */
  tables(): Table[] {
    return this.all<{ name: string; wr: number }>(
      `SELECT name, wr FROM pragma_table_list
       WHERE schema = 'main' AND type = 'table' AND name NOT GLOB 'sqlite_*' AND name NOT GLOB 'search_*'`,
    ).map(({ name, wr }) => this.describe(name, wr === 1));
  }

  /** The foreign keys, and the columns that are references only by their name, such as `turn_id`. */
  references(): Reference[] {
    return this.all<Omit<Reference, 'isNeeded' | 'isDeclared'> & { isNeeded: number; isDeclared: number }>(
      `SELECT own.name AS "table", col.name AS "column", target.name AS target,
         col."notnull" OR col.pk OR declared.on_delete IS 'CASCADE' AS isNeeded, declared.id NOTNULL AS isDeclared
       FROM sqlite_schema own JOIN pragma_table_info(own.name) col
       LEFT JOIN pragma_foreign_key_list(own.name) declared ON declared."from" = col.name
       JOIN sqlite_schema target ON target.type = 'table' AND coalesce(
         target.name = declared."table",
         col.type = 'INTEGER' AND '_' || col.name GLOB '*_' || rtrim(target.name, 's') || '_id')
       WHERE own.type = 'table'`,
    ).map((reference) => ({
      ...reference,
      isNeeded: reference.isNeeded === 1,
      isDeclared: reference.isDeclared === 1,
    }));
  }

  private describe(name: string, isWithoutRowid: boolean): Table {
    const names = (sql: string, of: string): string[] =>
      this.all<{ name: string }>(sql, of).map((row) => row.name);
    const declaredKey = names('SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk', name);
    const columns = names('SELECT name FROM pragma_table_info(?)', name);
    const isKeyedByRowid =
      !isWithoutRowid &&
      names("SELECT name FROM pragma_index_list(?) WHERE origin = 'pk'", name).length === 0;
    const rowid = (isKeyedByRowid ? declaredKey[0] : undefined) ?? 'rowid';
    const indexes = this.all<{ name: string; partial: number }>(
      'SELECT name, partial FROM pragma_index_list(?)',
      name,
    ).map(({ name: index, partial }) => ({
      name: index,
      isPartial: partial === 1,
      columns: this.all<{ cid: number; name: string | null }>(
        'SELECT cid, name FROM pragma_index_xinfo(?)',
        index,
      ).map((column) => (column.cid === -1 ? rowid : (column.name ?? ''))),
    }));
    if (!isWithoutRowid) return { name, stored: columns, key: [rowid], indexes };
    const others = columns.filter((column) => !declaredKey.includes(column));
    return { name, stored: [...declaredKey, ...others], key: declaredKey, indexes };
  }

  private prepared(sql: string): Sqlite.Statement {
    let statement = this.statements.get(sql);
    if (!statement) this.statements.set(sql, (statement = this.connection.prepare(sql)));
    return statement;
  }
}
