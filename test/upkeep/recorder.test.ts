import assert from 'node:assert/strict';
import Sqlite from 'better-sqlite3';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { getPriority } from 'node:os';
import { join } from 'node:path';
import { readHookFaults } from '../../src/store/hook-log';
import { deliver, listEntries } from '../../src/store/inbox';
import { makePrivateFolder } from '../../src/store/paths';
import { readAddress } from '../../src/store/resident/address';
import { readUpkeepStatus } from '../../src/store/resident/upkeep-status';
import { updateSettings } from '../../src/store/settings';
import { Events } from '../ledger/story';
import { whenTestEnds } from '../support/clean-up';
import { cliJson } from '../support/cli';
import { sandbox } from '../support/sandbox';
import { onPosix } from '../support/skipping';
import { install, send, until } from './support';

function installed() {
  const box = sandbox();
  install(box.store, box.home);
  makePrivateFolder(box.store.resident);
  send(box.store, new Events().start('backlog', { id: 'first' }));
  return box;
}

function startRecorder({ store, env }, options = []) {
  const args = [...options, join(store.bin, 'resident.js')];
  const recorder = spawn(process.execPath, args, { cwd: store.resident, env, stdio: 'ignore' });
  const exited = once(recorder, 'exit');
  whenTestEnds(() => (recorder.kill('SIGKILL'), exited));
  return recorder;
}

const livingProcesses = () =>
  spawnSync('ps', ['-Aww', '-o', 'pid=', '-o', 'ppid=', '-o', 'stat=', '-o', 'args='], { encoding: 'utf8' })
    .stdout.split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => state && !state.startsWith('Z'))
    .map(([pid, parent, , ...words]) => ({
      pid: Number(pid),
      parent: Number(parent),
      command: words.join(' '),
    }));

/** A recorder whose upkeep has begun, and waits for the ledger's lock. */
async function withStuckUpkeep() {
  const box = installed();
  const lock = new Sqlite(box.store.ledgerLock).exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
  whenTestEnds(() => lock.close());
  const recorder = startRecorder(box);
  const { pid } = await until(() =>
    livingProcesses().find(({ parent, command }) => parent === recorder.pid && command.includes('upkeep.js')),
  );
  // Less than the wait for the lock, after which it would end anyway.
  const ended = () => until(() => !livingProcesses().some((each) => each.pid === pid), 25_000);
  return { ...box, lock, recorder, pid, ended };
}

onPosix("the resident recorder's upkeep", () => {
  it('drains the backlog and what hooks hand over, with no command run', async () => {
    const box = installed();
    // A hook on a loaded machine must not take the recorder for frozen.
    updateSettings(box.store, { hookBudgetMs: 20_000 });
    startRecorder(box);
    await until(() => readUpkeepStatus(box.store)?.drainedAt);
    assert.deepEqual(listEntries(box.store), []);

    const { drainedAt } = readUpkeepStatus(box.store);
    // Enough to be worth a run at once.
    deliver(box.store, 'received', [JSON.stringify(new Events().prompt('other', 'Go on. '.repeat(90_000)))]);
    const input = JSON.stringify({ session_id: 'live', cwd: box.project, hook_event_name: 'Stop' });
    spawnSync(join(box.store.bin, 'hook'), ['claude-code'], { env: box.env, cwd: box.project, input });
    await until(
      () => readUpkeepStatus(box.store).drainedAt !== drainedAt && listEntries(box.store).length < 2,
    );
    assert.deepEqual(cliJson(box, ['files', 'live']).files, []);
  });

  it('runs at a low priority, and ends by itself when the recorder is killed', async () => {
    const { recorder, pid, ended } = await withStuckUpkeep();
    await until(() => getPriority(pid) >= 10);
    recorder.kill('SIGKILL');
    await ended();
  });

  it('ends when the store is removed, and leaves it removed', async () => {
    const { store, lock, ended } = await withStuckUpkeep();
    rmSync(store.root, { recursive: true, maxRetries: 5 });
    lock.close();
    await ended();
    assert.equal(existsSync(store.root), false);
  });

  it('may crash without harm to the recorder', async () => {
    const { store, recorder, pid } = await withStuckUpkeep();
    process.kill(pid, 'SIGKILL');
    await until(() => readUpkeepStatus(store)?.state === 'failed');
    assert.match(readHookFaults(store)[0].message, /ended early \(SIGKILL\)/);
    assert.deepEqual([recorder.exitCode, readAddress(store).pid], [null, recorder.pid]);
  });

  it('says that its Node is too old for SQLite, which is no fault', async () => {
    const box = installed();
    const preload = join(box.dir, 'preload.js');
    writeFileSync(preload, "Object.defineProperty(process.versions, 'napi', { value: '9' });");
    startRecorder(box, ['--require', preload]);
    const { state, reason } = await until(() => readUpkeepStatus(box.store));
    assert.match(reason, /needs Node 22\.14/);
    assert.deepEqual([state, readHookFaults(box.store)], ['blocked', []]);
  });
});
