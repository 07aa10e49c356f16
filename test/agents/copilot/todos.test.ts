import assert from 'node:assert/strict';
import Database from 'better-sqlite3';
import { join } from 'node:path';
import { onPosix } from '../../capture/workplace';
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
    await run(w, 'a', 'PRAGMA journal_mode = WAL');
    const [columns, kind] = w.hooks.faults();
    assert.match(columns, /other columns/);
    assert.match(kind, /of a kind that we do not know/);
  });
});
