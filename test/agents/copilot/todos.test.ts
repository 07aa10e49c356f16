import assert from 'node:assert/strict';
import Database from 'better-sqlite3';
import * as fc from 'fast-check';
import { readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SessionFolder } from '../../../src/agents/copilot/session-folder';
import { todosOf } from '../../../src/agents/copilot/todos';
import { put } from '../../recorder/recording';
import { search } from '../../support/properties';
import { sandbox } from '../../support/sandbox';
import { onPosix } from '../../support/skipping';
import { started } from './story';

onPosix('Copilot: to-dos', () => {
  async function run(w, who, query) {
    new Database(join(w.folder(who), 'session.db')).exec(query).close();
    await (await w.open(who, 'sql', { query })).end();
  }

  it("records what the statements did to the root's list", async () => {
    const w = await started();
    await run(w, 'a', 'CREATE TABLE notes (text)');
    await run(
      w,
      'a',
      `CREATE TABLE todos (id TEXT PRIMARY KEY, title TEXT, description TEXT, status TEXT DEFAULT 'pending');
      INSERT INTO todos (id, title) VALUES ('x', 'Test'), ('y', 'Ship')`,
    );
    await run(w, 'a/kid', "UPDATE todos SET status = 'done' WHERE title LIKE 'T%'");
    await run(w, 'a', "DELETE FROM todos WHERE status <> 'done'");
    assert.deepEqual(
      (await w.contextChanges('a')).map(({ task }) => [task.operation, task.change]),
      [
        ['create', { title: 'Test', status: 'pending' }],
        ['create', { title: 'Ship', status: 'pending' }],
        ['update', { status: 'done' }],
        ['remove', {}],
      ],
    );
  });

  it('says so when it cannot read the list', async () => {
    const w = await started();
    await run(w, 'a', 'CREATE TABLE todos (status TEXT, title TEXT)');
    writeFileSync(join(w.folder('a'), 'session.db'), 'Not a database');
    await (await w.open('a', 'sql', { query: 'SELECT 1' })).end();
    const [columns, kind] = w.hooks.faults();
    assert.match(columns, /other columns/);
    assert.match(kind, /of a kind that we do not know/);
  });
});

describe("reading Copilot's session.db", () => {
  const TABLE = 'CREATE TABLE todos (id TEXT PRIMARY KEY, title TEXT, description TEXT, status TEXT);';
  const WAL = 'PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0;';
  const ENDLESS = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n';
  const UNREADABLE =
    /: The to-do list is not recorded: session.db is over 16 MiB, damaged or of a kind that we do not know.$/;
  const add = (title) => `INSERT INTO todos (title) VALUES (${title});`;

  const writers = [];
  afterEach(() => writers.splice(0).forEach((writer) => writer.close()));

  /** A session whose database has had these statements. Its writer stays open. */
  function session(statements) {
    const folder = new SessionFolder(sandbox().env, 'a');
    const path = join(folder.path, 'session.db');
    put(path, '');
    const db = new Database(path).exec(`PRAGMA synchronous = OFF; ${statements}`);
    writers.push(db);
    const todos = async (timeLeft = 20_000) => (await todosOf(folder, () => timeLeft))[0]?.todos;
    return { folder, path, db, todos, titles: async () => (await todos()).map(({ title }) => title) };
  }

  it('gives the rows in the order of their making, whatever the page size and the kind of journal', async () => {
    const text = fc
      .tuple(fc.string({ unit: 'grapheme' }), fc.nat(600))
      .map(([part, times]) => part.repeat(times));
    const rows = fc.array(fc.tuple(fc.option(text), fc.option(text)), { maxLength: 150, size: 'max' });
    await fc.assert(
      fc.asyncProperty(
        fc.constantFrom(512, 4096, 65536),
        fc.constantFrom('', WAL),
        rows,
        async (size, mode, values) => {
          const { db, todos } = session(
            `PRAGMA page_size = ${size}; ${mode} CREATE TABLE other (a); ${TABLE}`,
          );
          db.exec('CREATE INDEX by_title ON todos (title, status); BEGIN');
          const insert = db.prepare('INSERT INTO todos (id, title, status) VALUES (?, ?, ?)');
          values.forEach((value, index) => insert.run(`id${-index}`, ...value));
          db.exec('COMMIT; DELETE FROM todos WHERE rowid % 5 = 0');
          const kept = values.filter((_, index) => (index + 1) % 5 !== 0);
          assert.deepEqual(
            await todos(),
            kept.map(([title, status]) => ({ title: title ?? '', status: status ?? 'pending' })),
          );
        },
      ),
      search({ seed: 6, numRuns: 12 }),
    );
  });

  it('takes a value that is not text for a missing one', async () => {
    const { todos } =
      session(`CREATE TABLE todos (id TEXT, title BLOB, description TEXT, status INTEGER, more);
      INSERT INTO todos (title, status) VALUES (x'41', 4611686018427387904)`);
    assert.deepEqual(await todos(), [{ title: '', status: 'pending' }]);
  });

  it('reads what is committed to the write-ahead log, and not what is still being written', async () => {
    const { db, path, titles } = session(`${WAL} ${TABLE} ${add("'First'")}`);
    assert.equal(readFileSync(path).includes('First'), false);
    assert.deepEqual(await titles(), ['First']);

    // After a checkpoint the log starts again, over its old entries.
    db.exec(`PRAGMA wal_checkpoint(RESTART); UPDATE todos SET title = 'Second'`);
    db.exec(`PRAGMA cache_size = 1; BEGIN; ${add("printf('%.*c', 1000000, 'x')")}`);
    assert.ok(statSync(`${path}-wal`).size > 500_000);
    assert.deepEqual(await titles(), ['Second']);
    db.close();
    assert.deepEqual(await titles(), ['Second']);
  });

  it("leaves Copilot's folder as it is, with the writer open or gone", async () => {
    const { db, folder, titles } = session(`${WAL} ${TABLE} ${add("'First'")}`);
    const state = () =>
      ['.', ...readdirSync(folder.path)].map((name) => {
        const { size, mtimeMs, ctimeMs } = statSync(join(folder.path, name));
        return { name, size, mtimeMs, ctimeMs };
      });
    for (const step of [() => {}, () => db.close()]) {
      step();
      const before = state();
      assert.deepEqual(await titles(), ['First']);
      assert.deepEqual(state(), before);
    }
  });

  it('says nothing while another statement is writing', async () => {
    assert.equal(await session(`${TABLE} BEGIN; ${add("'First'")}`).todos(), undefined);
  });

  it('says nothing without a database or without the table', async () => {
    assert.deepEqual(await todosOf(new SessionFolder(sandbox().env, 'a'), () => 20_000), []);
    assert.equal(await session('').todos(), undefined);
    assert.equal(await session('CREATE TABLE notes (text)').todos(), undefined);
  });

  it("runs none of the model's own SQL", async () => {
    const view = (name) =>
      `CREATE VIEW ${name} (rowid, id, title, description, status) AS SELECT 1, 1, (${ENDLESS}), '', '';`;
    assert.equal(await session(view('todos')).todos(), undefined);
    const virtual =
      'CREATE VIRTUAL TABLE todos USING fts5 (id, title, description, status, content = endless)';
    await assert.rejects(session(view('endless') + virtual).todos, UNREADABLE);
    const generated = 'CREATE TABLE todos (id TEXT, title TEXT AS (hex(id)), description TEXT, status TEXT)';
    await assert.rejects(session(generated).todos, /other columns/);
  });

  it('refuses a database or a log of over 16 MiB', async () => {
    const filler = (mib) => `CREATE TABLE other AS SELECT zeroblob(${mib} * 1024 * 1024);`;
    await assert.rejects(session(TABLE + filler(16)).todos, UNREADABLE);
    await assert.rejects(session(WAL + TABLE + filler(16)).todos, UNREADABLE);
    const both = `${TABLE} ${filler(9)} ${WAL} DROP TABLE other; ${filler(9)} ${add("'First'")}`;
    assert.deepEqual(await session(both).titles(), ['First']);
  });

  it('refuses a file that is cut short, or whose pages form a loop', async () => {
    const small = `PRAGMA page_size = 512; ${TABLE}`;
    const many = small + add("'some text'").repeat(100);
    const cut = session(many);
    truncateSync(cut.path, 2048);
    await assert.rejects(cut.todos, UNREADABLE);

    const overflowing = session(small + add("printf('%.*c', 3000, 'x')"));
    truncateSync(overflowing.path, statSync(overflowing.path).size - 100);
    await assert.rejects(overflowing.todos, UNREADABLE);

    const looped = session(many);
    const bytes = readFileSync(looped.path);
    // The table's root is page 2. Its last child becomes itself.
    bytes.writeUInt32BE(2, 512 + 8);
    writeFileSync(looped.path, bytes);
    await assert.rejects(looped.todos, UNREADABLE);
  });

  it('reads a short list with no time left, and stops reading a very long one', async () => {
    const rows = (count) =>
      `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT ${count})
      INSERT INTO todos (title) SELECT i FROM n`;
    assert.equal((await session(TABLE + rows(1000)).todos(0)).length, 1000);
    const long = session(TABLE + rows(20_000));
    await assert.rejects(long.todos(0), /the hook's time budget ran out while reading it/);
    assert.equal((await long.todos()).length, 20_000);
  });

  it('gives the list as it is once SQLite has started', async () => {
    const { db, titles } = session(TABLE + add("'Old'"));
    const reading = titles();
    db.exec("UPDATE todos SET title = 'New'");
    assert.deepEqual(await reading, ['New']);
  });

  it('refuses a database in UTF-16, and a table whose rows have no order', async () => {
    await assert.rejects(session(`PRAGMA encoding = 'UTF-16'; ${TABLE}`).todos, UNREADABLE);
    await assert.rejects(session(TABLE.replace(';', ' WITHOUT ROWID')).todos, UNREADABLE);
  });
});
