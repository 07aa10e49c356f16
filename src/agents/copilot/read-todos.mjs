// A program that reads Copilot's to-do table with SQLite's WebAssembly build. `todos.ts` starts it.
//
// Its input is the database followed by its write-ahead log, and its argument is the database's length in bytes.
// It prints a `Reading` (see `todos.ts`) as JSON. It is JavaScript so that Node can also run it straight from src/.

import initSqlite from '@sqlite.org/sqlite-wasm';
import { arrayBuffer } from 'node:stream/consumers';
import { setFlagsFromString } from 'node:v8';

const COLUMNS = ['id', 'title', 'description', 'status'];

// V8 would optimise SQLite in the background, which takes longer than the whole read and delays the exit.
setFlagsFromString('--no-wasm-dynamic-tiering --no-wasm-tier-up');

const [sqlite, input] = await Promise.all([initSqlite(), arrayBuffer(process.stdin)]);
const databaseBytes = Number(process.argv[2]);

try {
  console.log(JSON.stringify(readTodos(open())));
} catch {
  // SQLite's message may quote the database.
  console.log(JSON.stringify({ kind: 'unreadable' }));
}

/** The files that this creates exist only in the memory of this process. */
function open() {
  sqlite.capi.sqlite3_js_posix_create_file('/session.db', input.slice(0, databaseBytes));
  sqlite.capi.sqlite3_js_posix_create_file('/session.db-wal', input.slice(databaseBytes));
  const database = new sqlite.oo1.DB('/session.db', 'w');
  // This build has no shared memory. Without that, SQLite reads a write-ahead log only in exclusive mode.
  database.exec('PRAGMA locking_mode = EXCLUSIVE');
  return database;
}

/** Reads only stored values. A view, a virtual table or a generated column would run the model's own SQL. */
function readTodos(database) {
  const rootPage = database.selectValue(
    "SELECT rootpage FROM sqlite_schema WHERE type = 'table' AND name = 'todos'",
  );
  // SQLite would fill a page that is cut short with zeros.
  const isCutShort = databaseBytes % database.selectValue('PRAGMA page_size') !== 0;
  const isVirtual = rootPage === 0;
  if (isCutShort || isVirtual) return { kind: 'unreadable' };
  if (rootPage === undefined) return { kind: 'no-table' };

  // `table_info` leaves out generated columns.
  const columns = database.selectValues("SELECT name FROM pragma_table_info('todos')");
  if (COLUMNS.some((name, index) => columns[index] !== name)) return { kind: 'other-columns' };

  const todos = database.selectObjects(`
    SELECT iif(typeof(title) = 'text', title, '') AS title, iif(typeof(status) = 'text', status, 'pending') AS status
    FROM todos ORDER BY _rowid_`);
  return { kind: 'todos', todos };
}
