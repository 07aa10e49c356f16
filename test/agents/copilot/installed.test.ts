// The libraries for Copilot's files are bundles of their own, so only the built and installed hook shows that they load.
import assert from 'node:assert/strict';
import Database from 'better-sqlite3';
import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { hookProblem, installHook, refreshHook } from '../../../src/agents/setup/installed-hook';
import { put } from '../../recorder/recording';
import { countOneShotHooks, runningRecorder, turnRecorderOff } from '../../support/recorder';
import { built } from '../../support/repository';
import { onPosix } from '../../support/skipping';
import { started } from './story';

onPosix('Copilot: the installed hook', () => {
  let writer;
  afterEach(() => writer.close());

  /** A session with a name and one to-do, of which the hook has not yet heard. */
  async function installed() {
    const w = await started();
    const { store, hooks } = w;
    const { platform, execPath: runtime } = process;
    const machine = { home: hooks.home, env: {}, platform, store, runtime, bundles: built('.') };
    installHook(machine);

    // The YAML parser would warn of the tag.
    put(join(w.folder('a'), 'workspace.yaml'), 'id: !unknown a\nname: >-\n  A long\n  name\n');
    writer = new Database(join(w.folder('a'), 'session.db')).exec(`PRAGMA journal_mode = WAL;
      CREATE TABLE todos (id TEXT, title TEXT, description TEXT, status TEXT);
      INSERT INTO todos (title) VALUES ('Ship')`);

    function send(hook_event_name, fields = {}) {
      const input = JSON.stringify({ hook_event_name, session_id: 'a', cwd: w.project, ...fields });
      // These two would make the YAML parser's build for Node print.
      const env = { ...hooks.childEnv, LOG_TOKENS: '1', LOG_STREAM: '1' };
      const { status, stdout, stderr } = spawnSync(join(store.bin, 'hook'), ['copilot'], { env, input });
      assert.deepEqual([status, `${stdout}${stderr}`], [0, '']);
    }

    /** Ends an `sql` call and the turn, and gives what is then on record. */
    async function play() {
      send('PostToolUse', { tool_name: 'sql', tool_input: { query: 'SELECT 1' } });
      send('Stop');
      const faults = w.hooks.faults();
      rmSync(store.hookLog, { force: true });
      const todos = (await w.contextChanges('a')).map(({ task }) => task.change.title);
      return { title: (await w.sessions()).a.title, todos, faults };
    }
    return { w, machine, send, play };
  }

  it('records the name and the to-dos by itself', async () => {
    const { w, play } = await installed();
    turnRecorderOff(w.store);
    assert.deepEqual(await play(), { title: 'A long name', todos: ['Ship'], faults: [] });
  });

  it('records them through the resident recorder', async () => {
    const { w, send, play } = await installed();
    const oneShotHooks = countOneShotHooks(w.hooks);
    send('NoSuchEvent');
    await runningRecorder(w.store);
    assert.deepEqual(await play(), { title: 'A long name', todos: ['Ship'], faults: [] });
    assert.equal(oneShotHooks(), 1);
  });

  it('loses only those without its libraries, which a refresh brings', async () => {
    const { w, machine, play } = await installed();
    for (const name of ['read-yaml.js', 'read-todos.js', 'sqlite3.wasm']) rmSync(join(w.store.bin, name));
    // The hook of release 0.1.0 has none, and is not broken.
    assert.equal(hookProblem(machine), undefined);
    const fault =
      'The to-do list is not recorded: the program that reads it failed. Connect again to restore it.';
    assert.deepEqual(await play(), { title: 'Begin', todos: [], faults: [fault] });
    assert.deepEqual(
      (await w.turns('a')).map(({ outcome }) => outcome),
      ['completed'],
    );

    refreshHook(machine);
    assert.deepEqual(await play(), { title: 'A long name', todos: ['Ship'], faults: [] });
  });

  it('prints nothing when SQLite cannot start, or cannot read the database', async () => {
    const { w, machine, play } = await installed();
    rmSync(join(w.store.bin, 'sqlite3.wasm'));
    assert.match((await play()).faults.join(), /the program that reads it failed/);

    refreshHook(machine);
    writer.close();
    put(join(w.folder('a'), 'session.db'), 'Not a database'.repeat(100));
    assert.match((await play()).faults.join(), /damaged or of a kind that we do not know/);
  });
});
