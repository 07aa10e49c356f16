import type Sqlite from 'better-sqlite3';
import type { Store } from '../../store/paths';
import { loadSqlite } from './connection';
import { explained, isDamage, LedgerReplaced } from './failures';
import { LedgerFile } from './ledger-file';
import { MIGRATIONS } from './migrations';

const REPLACED_BY_ANOTHER =
  'The ledger was set aside or removed meanwhile, and recording goes on in a new one.';

/** One connection to the ledger. Only this folder runs statements on it. */
export class Ledger {
  private readonly statements = new Map<string, Sqlite.Statement>();
  /** Present during a write. */
  private done: Map<string, unknown> | undefined;
  private isGuarded = false;

  constructor(
    private readonly file: LedgerFile,
    readonly now: () => number,
  ) {}

  // The caller names the shape of the rows that its own SQL selects.
  // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters
  get<Row>(sql: string, ...parameters: unknown[]): Row | undefined {
    return this.guarded(() => this.prepared(sql).get(...parameters)) as Row | undefined;
  }

  all<Row>(sql: string, ...parameters: unknown[]): Row[] {
    return this.guarded(() => this.prepared(sql).all(...parameters)) as Row[];
  }

  /** The first column of every row. */
  column<Value>(sql: string, ...parameters: unknown[]): Value[] {
    return this.guarded(() =>
      this.prepared(sql)
        .pluck()
        .all(...parameters),
    ) as Value[];
  }

  /** The first column of a statement that always gives a row, such as a count. */
  number(sql: string, ...parameters: unknown[]): number {
    return this.guarded(() =>
      this.prepared(sql)
        .pluck()
        .get(...parameters),
    ) as number;
  }

  /** Returns how many rows changed. */
  run(sql: string, ...parameters: unknown[]): number {
    return this.guarded(() => this.prepared(sql).run(...parameters)).changes;
  }

  /** Returns the new row's id. */
  insert(sql: string, ...parameters: unknown[]): number {
    return Number(this.guarded(() => this.prepared(sql).run(...parameters)).lastInsertRowid);
  }

  execute(script: string): void {
    this.guarded(() => this.file.connection.exec(script));
  }

  /** Several queries see one state, whatever other processes commit meanwhile. */
  read<Result>(work: () => Result): Result {
    return this.guarded(() => this.file.connection.transaction(work).deferred());
  }

  /** All of it happens or none. The revision moves only if a row changed. */
  write<Result>(work: () => Result): Result {
    const transaction = (): Result => {
      this.file.expectKnownFormat();
      const changesBefore = this.number('SELECT total_changes()');
      const result = this.remembering(work);
      if (this.number('SELECT total_changes()') !== changesBefore) {
        this.run('UPDATE housekeeping SET revision = revision + 1');
      }
      return result;
    };
    return this.guarded(() => {
      this.expectCurrent();
      const result = this.file.connection.transaction(transaction).immediate();
      // What was committed to a ledger that has been set aside meanwhile does not count as recorded.
      this.expectCurrent();
      return result;
    });
  }

  /** For a step that nearly every event of a batch asks for, and whose effect nothing in the same write takes back. */
  oncePerWrite<Result>(key: string, step: () => Result): Result {
    if (!this.done) return step();
    if (!this.done.has(key)) this.done.set(key, step());
    return this.done.get(key) as Result;
  }

  revision(): number {
    this.guarded(() => this.file.expectKnownFormat());
    return this.number('SELECT revision FROM housekeeping');
  }

  /** Moves on to the new ledger if another process has replaced this one. Returns what the user should be told. */
  follow(): string[] {
    if (!this.file.isCurrent()) this.reopen();
    return this.file.notices.splice(0);
  }

  close(): void {
    this.file.close();
  }

  private expectCurrent(): void {
    if (!this.file.isCurrent()) throw new LedgerReplaced();
  }

  /** Only the outermost call deals with a failure: by then its transaction is rolled back. */
  private guarded<Result>(work: () => Result): Result {
    if (this.isGuarded) return work();
    this.isGuarded = true;
    try {
      return work();
    } catch (error) {
      if (!isDamage(error) && !(error instanceof LedgerReplaced)) throw explained(this.file.store, error);
      this.reopen(isDamage(error) ? error : undefined);
      throw new LedgerReplaced(this.file.notices.splice(0).join(' ') || REPLACED_BY_ANOTHER);
    } finally {
      this.isGuarded = false;
    }
  }

  private reopen(damage?: unknown): void {
    this.statements.clear();
    this.file.reopen(damage);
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
    if (!statement) this.statements.set(sql, (statement = this.file.connection.prepare(sql)));
    return statement;
  }
}

export function openLedger(store: Store, now: () => number = Date.now, migrations = MIGRATIONS): Ledger {
  loadSqlite();
  return new Ledger(new LedgerFile(store, now, migrations), now);
}
