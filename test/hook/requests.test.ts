import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { readPluginRegistration } from '../../src/agents/setup/plugin-file';
import { takeBack } from '../../src/hook/take-back';
import { DAY_MS, HOUR_MS } from '../../src/model/time';
import type { Store } from '../../src/store/paths';
import { removeAbandonedRequests, Request } from '../../src/store/resident/requests';
import { eventually } from '../e2e/editor/support/eventually';
import { QUIET } from '../e2e/faults/support/bench';
import {
  freeze,
  hasEnded,
  onLinux,
  ResidentBench,
  SHELL_CALL,
  signalIfThere,
  stateOf,
} from '../e2e/faults/support/resident-bench';
import { recording } from '../recorder/recording';
import { whenTestEnds } from '../support/clean-up';

/** Starts a launcher in a group of its own, under a parent that never reaps it. Returns its input and its id. */
async function startUnreaped(b: ResidentBench) {
  const { child } = b.start(
    ['sh', '-c', 'exec 3<&0; setsid sh "$0" claude-code <&3 & exec sleep 600', b.launcher],
    b.env,
  );
  const { caller } = await eventually(() => Request.all(b.store).at(0) ?? assert.fail('No request yet.'));
  whenTestEnds(() => signalIfThere(-caller, 'SIGKILL'));
  async function kill() {
    process.kill(-caller, 'SIGKILL');
    await hasEnded(caller);
  }
  return { input: child.stdin, kill };
}

/** A whole request, as a plugin writes it. */
function writeRequest(store: Store, recorder: number, caller: number, payload = {}): Request {
  const name = `${recorder}-${caller}-plugin`;
  mkdirSync(store.resident, { recursive: true });
  const text = ['claude-code', process.pid, store.root, '', JSON.stringify(payload)].join('\0');
  writeFileSync(join(store.resident, `${name}.request`), text);
  writeFileSync(join(store.resident, `${name}.ready`), '');
  return Request.named(store, name);
}

const promptsOf = (b: ResidentBench) =>
  b.nextStart((_, ledger) => ledger.column('SELECT count(*) FROM turns')[0]);

const endedProcess = () => spawnSync('true').pid;

const isCleared = (b: ResidentBench) => eventually(() => assert.deepEqual(b.requestFiles(), []));

onLinux('the request of a hook that is killed', () => {
  it('is removed although its payload was not whole and no other hook comes', async () => {
    const b = new ResidentBench();
    await b.warmUp();
    const { input, kill } = await startUnreaped(b);
    // More than `head` holds back.
    input.write(`{"prompt": "${'private '.repeat(10_000)}`);
    await eventually(() => assert.match(String(Request.all(b.store)[0].read().payload), /private/));
    await kill();
    await isCleared(b);
  });

  for (const [tool, fields] of Object.entries({ Write: {}, Bash: SHELL_CALL })) {
    it(`gives ${tool} no "before" that is read after the tool has begun`, async () => {
      const b = new ResidentBench();
      writeFileSync(b.box.file('a'), 'before');
      const recorder = await b.warmUp();
      await b.hook('Stop');
      await freeze(recorder);
      const call = b.box.write('a', fields);
      const { input, kill } = await startUnreaped(b);
      input.end(JSON.stringify(b.box.payload('PreToolUse', call)));
      await eventually(() => assert.ok(Request.all(b.store)[0].isReady));
      await kill();
      writeFileSync(b.box.file('a'), 'halfway');
      process.kill(recorder, 'SIGCONT');
      await isCleared(b);
      writeFileSync(b.box.file('a'), 'after');
      await b.hook('PostToolUse', call);
      const changes = await b.changes();
      assert.doesNotMatch(changes.join(), /halfway/);
      assert.equal(changes.length + (await b.nextStart((api) => api.files('s1').unknown.length)), 1);
    });
  }
});

onLinux('a request during which the machine sleeps', () => {
  it('is not taken for abandoned while its hook lives', () => {
    const { store } = recording();
    const requests = [process.pid, endedProcess()].map((caller) => writeRequest(store, 1, caller));
    removeAbandonedRequests(store, Date.now() + 8 * HOUR_MS);
    assert.deepEqual(
      requests.map(({ isOpen }) => isOpen),
      [true, false],
    );
    removeAbandonedRequests(store, Date.now() + 2 * DAY_MS);
    assert.deepEqual(Request.all(store), []);
  });

  it('is still waited for, and its recorder is not taken for frozen', async () => {
    const b = new ResidentBench({ hookBudgetMs: 2000 });
    mkdirSync(b.store.resident);
    const recorder = spawn('sleep', ['600'], { cwd: b.store.resident });
    whenTestEnds(() => recorder.kill('SIGKILL'));
    const request = writeRequest(b.store, recorder.pid, process.pid);
    request.take();
    let time = 0;
    const clock = () => time;
    const waiting = takeBack(request, { store: b.store, args: [], env: {}, now: () => new Date() }, clock);
    time += HOUR_MS;
    await setTimeout(20);
    assert.deepEqual([request.isOpen, b.faults()], [true, []]);
    assert.notEqual(stateOf(recorder.pid), 'Z');
    request.close();
    await waiting;
  });
});

onLinux('a request that waits for a worker', () => {
  it('is recorded although its agent has exited', async () => {
    const b = new ResidentBench();
    const { child } = await b.startWith('late-workers.cjs');
    const caller = b.start(['sleep', '600']);
    const payload = b.box.payload('UserPromptSubmit', { prompt: 'Go' });
    const { name } = writeRequest(b.store, child.pid, caller.child.pid, payload);
    child.kill('SIGURG');
    await eventually(() => assert.ok(existsSync(join(b.store.resident, 'seen'))));
    const earlier = new Date(Date.now() - 5000);
    // On a slow machine it has been recorded by now.
    spawnSync('touch', ['-c', '-d', earlier.toISOString(), join(b.store.resident, `${name}.request`)]);
    caller.child.kill();
    await caller.ended;
    child.kill('SIGURG');
    await isCleared(b);
    assert.deepEqual([await promptsOf(b), b.faults()], [1, []]);
  });

  it('has that much less of its time budget', async () => {
    const b = new ResidentBench({ hookBudgetMs: 300 });
    writeFileSync(b.box.file('a'), 'before');
    await b.startWith('late-workers.cjs');
    b.setPatience(20_000);
    const call = b.box.write('a');
    await b.hook('PreToolUse', call);
    assert.equal(b.nodeStarts, 0);
    writeFileSync(b.box.file('a'), 'after');
    await b.box.raw(JSON.stringify(b.box.payload('PostToolUse', call)));
    assert.match((await b.changes()).join(), /^a: \(not-captured\) -> /);
  });
});

onLinux('a plugin', () => {
  /** Runs an agent that sends one prompt, and returns how many processes it started. */
  async function prompt(b: ResidentBench, session: string): Promise<number> {
    const path = join(b.box.dir, 'agent.mjs');
    const payload = { hook: 'prompt', cwd: b.box.project, session: { id: session }, turn: 't', text: 'Go' };
    const source = `import { subscribe } from 'node:diagnostics_channel';
import { hookQueue } from './hook-runner.js';
      let started = 0;
      subscribe('child_process', () => started++);
      await hookQueue('pi').add(() => (${JSON.stringify(payload)}));
      process.stdout.write(String(started));`;
    readPluginRegistration({ path, source }, b.store).add();
    const seen = await b.run([process.execPath, path]);
    assert.deepEqual({ ...seen, stdout: '' }, QUIET);
    return Number(seen.stdout);
  }

  it('starts the recorder through the hook, and from then on no process', async () => {
    const b = new ResidentBench();
    assert.equal(await prompt(b, 'first'), 1);
    await b.running();
    b.setPatience(20_000);
    assert.equal(await prompt(b, 'second'), 0);
    assert.deepEqual([await promptsOf(b), b.faults(), b.requestFiles()], [2, [], []]);
  });

  it('falls back on the hook when the recorder is frozen or dead', async () => {
    const b = new ResidentBench();
    await prompt(b, 'first');
    await freeze(await b.running());
    assert.equal(await prompt(b, 'frozen'), 1);
    await b.running();
    await b.killRecorders();
    assert.equal(await prompt(b, 'dead'), 1);
    assert.deepEqual([await promptsOf(b), b.faults(), b.requestFiles()], [3, [], []]);
  });

  it('withdraws its request when the hook cannot start either', async () => {
    const b = new ResidentBench();
    await prompt(b, 'first');
    await freeze(await b.running());
    b.program('counting-node', 'exit 1');
    await prompt(b, 'second');
    assert.deepEqual(
      b.requestFiles().filter((name) => name.endsWith('.request')),
      [],
    );
  });
});
