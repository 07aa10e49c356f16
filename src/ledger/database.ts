import Sqlite from 'better-sqlite3';
import { closeSync, openSync } from 'node:fs';
import { codeOf, messageOf, Refusal } from '../refusal';
import { makePrivateFolder, type Store } from '../store/paths';
import { MIGRATIONS } from './migrations';

const BUSY_TIMEOUT_MS = 30_000;

/** One connection to the ledger. Only this folder runs statements on it. */
export class Ledger {
  private readonly statements = new Map<string, Sqlite.Statement>();
  /** Present during a write. */
  private done: Map<string, unknown> | undefined;

  constructor(
    private readonly connection: Sqlite.Database,
    readonly now: () => number,
  ) {}

  // The caller names the shape of the rows that its own SQL selects.
  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters
  get<Row>(sql: string, ...parameters: unknown[]): Row | undefined {
    return this.prepared(sql).get(...parameters) as Row | undefined;
  }

  all<Row>(sql: string, ...parameters: unknown[]): Row[] {
    return this.prepared(sql).all(...parameters) as Row[];
  }

  /** The first column of every row. */
  column<Value>(sql: string, ...parameters: unknown[]): Value[] {
    return this.prepared(sql)
      .pluck()
      .all(...parameters) as Value[];
  }

  /** The first column of a statement that always gives a row, such as a count. */
  number(sql: string, ...parameters: unknown[]): number {
    return this.prepared(sql)
      .pluck()
      .get(...parameters) as number;
  }

  /** Returns how many rows changed. */
  run(sql: string, ...parameters: unknown[]): number {
    return this.prepared(sql).run(...parameters).changes;
  }

  /** Returns the new row's id. */
  insert(sql: string, ...parameters: unknown[]): number {
    return Number(this.prepared(sql).run(...parameters).lastInsertRowid);
  }

  execute(script: string): void {
    this.connection.exec(script);
  }

  /** Several queries see one state, whatever other processes commit meanwhile. */
  read<Result>(work: () => Result): Result {
    return this.connection.transaction(work).deferred();
  }

  /** All of it happens or none. The revision moves only if a row changed. */
  write<Result>(work: () => Result): Result {
    return this.connection
      .transaction(() => {
        const changesBefore = this.number('SELECT total_changes()');
        const result = this.remembering(work);
        if (this.number('SELECT total_changes()') !== changesBefore) {
          this.run('UPDATE housekeeping SET revision = revision + 1');
        }
        return result;
      })
      .immediate();
  }

  /** For a step that nearly every event of a batch asks for, and whose effect nothing in the same write takes back. */
  oncePerWrite<Result>(key: string, step: () => Result): Result {
    if (!this.done) return step();
    if (!this.done.has(key)) this.done.set(key, step());
    return this.done.get(key) as Result;
  }

  revision(): number {
    return this.number('SELECT revision FROM housekeeping');
  }

  close(): void {
    this.connection.close();
  }

  private remembering<Result>(work: () => Result): Result {
    const outer = this.done;
    this.done = new Map();
    try {
      return work();
    } finally {
      this.done = outer;
    }
  }

  private prepared(sql: string): Sqlite.Statement {
    let statement = this.statements.get(sql);
    if (!statement) this.statements.set(sql, (statement = this.connection.prepare(sql)));
    return statement;
  }
}

export function openLedger(store: Store, now: () => number = Date.now, migrations = MIGRATIONS): Ledger {
  // Checked first, because on an older Node the binary does not throw: it kills the process.
  if (parseInt(process.versions.node) < 22) {
    throw new Refusal(
      `Reading the ledger needs Node 22 or later, and this is Node ${process.versions.node}.`,
    );
  }
  loadSqlite();
  makePrivateFolder(store.root);
  // SQLite gives its WAL the permissions of the database.
  closeSync(openSync(store.ledger, 'a', 0o600));
  const connection = new Sqlite(store.ledger, { timeout: BUSY_TIMEOUT_MS });
  try {
    // Before anything is written, so that a newer ledger is left exactly as it is.
    const format = checkedFormat(connection, store, migrations);
    if (format === 0) connection.pragma('auto_vacuum = INCREMENTAL');
    useWriteAheadLog(connection);
    // FULL, because an inbox entry is removed as soon as its transaction has committed.
    connection.exec(
      'PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = 4194304',
    );
    if (format < migrations.length) migrate(connection, store, migrations);
    return new Ledger(connection, now);
  } catch (error) {
    connection.close();
    throw error;
  }
}

function loadSqlite(): void {
  try {
    new Sqlite(':memory:').close();
  } catch (error) {
    throw new Refusal(
      `SQLite could not be loaded on ${process.platform}-${process.arch} (on Linux it needs glibc 2.34 or musl). ` +
        `Recording goes on, but nothing can be shown here. ${messageOf(error).split('\n')[0] ?? ''}`,
    );
  }
}

function checkedFormat(connection: Sqlite.Database, store: Store, migrations: readonly string[]): number {
  const format = connection.pragma('user_version', { simple: true }) as number;
  if (format > migrations.length) {
    throw new Refusal(
      `${store.ledger} has format ${format}, and this version of Agent Lineage reads up to ${migrations.length}. ` +
        'Update Agent Lineage. Nothing was changed.',
    );
  }
  return format;
}

/** SQLite does not wait for the lock that this switch needs, and two first starts may race for it. */
function useWriteAheadLog(connection: Sqlite.Database): void {
  const giveUpAt = performance.now() + BUSY_TIMEOUT_MS;
  for (;;) {
    try {
      connection.pragma('journal_mode = WAL');
      return;
    } catch (error) {
      if (codeOf(error) !== 'SQLITE_BUSY' || performance.now() > giveUpAt) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }
  }
}

function migrate(connection: Sqlite.Database, store: Store, migrations: readonly string[]): void {
  connection
    .transaction(() => {
      // Read again under the lock: another process may have migrated meanwhile.
      for (const script of migrations.slice(checkedFormat(connection, store, migrations)))
        connection.exec(script);
      connection.pragma(`user_version = ${migrations.length}`);
    })
    .immediate();
}
