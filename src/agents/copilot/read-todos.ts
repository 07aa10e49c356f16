/** Reads Copilot's to-do table with SQLite's WebAssembly build. This is a bundle of its own, loaded when needed. */
import initSqlite, { type Database, type Sqlite3Static } from '@sqlite.org/sqlite-wasm';
import { setFlagsFromString } from 'node:v8';
import type { Todo } from '../kit/signal';

const COLUMNS = ['id', 'title', 'description', 'status'];
/** About 5,000 rows. A shorter list is read whole, however little time is left. */
const INSTRUCTIONS_BETWEEN_TIME_CHECKS = 100_000;

export type Reading =
  { kind: 'todos'; todos: Todo[] } | { kind: 'no-table' | 'other-columns' | 'unreadable' | 'out-of-time' };

/** Takes the bytes of the database and of its write-ahead log. */
export type TodoReader = (database: Buffer, log: Buffer, timeLeft: () => number) => Reading;

let started: Promise<Sqlite3Static> | undefined;

export async function loadTodoReader(): Promise<TodoReader> {
  const sqlite = await (started ??= startSqlite()).catch((error: unknown) => {
    // The resident recorder tries again at the next statement.
    started = undefined;
    throw error;
  });
  return (bytes, log, timeLeft) => {
    let database: Database | undefined;
    try {
      database = openInMemory(sqlite, bytes, log);
      const shouldStop = (): number => Number(timeLeft() <= 0);
      sqlite.capi.sqlite3_progress_handler(database, INSTRUCTIONS_BETWEEN_TIME_CHECKS, shouldStop, 0);
      return readTodos(database, bytes.length);
    } catch (error) {
      // SQLite's message may quote the database, so it goes no further.
      const wasStopped =
        error instanceof sqlite.SQLite3Error && error.resultCode === sqlite.capi.SQLITE_INTERRUPT;
      return { kind: wasStopped ? 'out-of-time' : 'unreadable' };
    } finally {
      database?.close();
    }
  };
}

function startSqlite(): Promise<Sqlite3Static> {
  // V8 would optimise SQLite in the background, which takes longer than the whole read and delays the exit.
  setFlagsFromString('--no-wasm-dynamic-tiering --no-wasm-tier-up');
  return initSqlite();
}

/** The files that this creates exist only in the memory of this process. */
function openInMemory({ capi, oo1 }: Sqlite3Static, bytes: Buffer, log: Buffer): Database {
  capi.sqlite3_js_posix_create_file('/session.db', new Uint8Array(bytes).buffer);
  capi.sqlite3_js_posix_create_file('/session.db-wal', new Uint8Array(log).buffer);
  return new oo1.DB('/session.db', 'w');
}

/** Reads only stored values. A view, a virtual table or a generated column would run the model's own SQL. */
function readTodos(database: Database, byteCount: number): Reading {
  // This build has no shared memory. Without that, SQLite reads a write-ahead log only in exclusive mode.
  database.exec('PRAGMA locking_mode = EXCLUSIVE');
  const rootPage = database.selectValue(
    "SELECT rootpage FROM sqlite_schema WHERE type = 'table' AND name = 'todos'",
  );
  // SQLite would fill a page that is cut short with zeros.
  const isCutShort = byteCount % Number(database.selectValue('PRAGMA page_size')) !== 0;
  const isVirtual = rootPage === 0;
  if (isCutShort || isVirtual) return { kind: 'unreadable' };
  if (rootPage === undefined) return { kind: 'no-table' };

  // `table_info` leaves out generated columns.
  const columns = database.selectValues("SELECT name FROM pragma_table_info('todos')");
  if (COLUMNS.some((name, index) => columns[index] !== name)) return { kind: 'other-columns' };

  const rows = database.selectArrays(`
    SELECT iif(typeof(title) = 'text', title, ''), iif(typeof(status) = 'text', status, 'pending')
    FROM todos ORDER BY _rowid_`) as [string, string][];
  return { kind: 'todos', todos: rows.map(([title, status]) => ({ title, status })) };
}
