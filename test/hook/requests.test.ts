import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readPluginRegistration } from '../../src/agents/setup/plugin-file';
import { Request } from '../../src/store/resident/requests';
import { eventually } from '../e2e/editor/support/eventually';
import { QUIET } from '../e2e/faults/support/bench';
import {
  freeze,
  hasEnded,
  onLinux,
  ResidentBench,
  SHELL_CALL,
  signalIfThere,
} from '../e2e/faults/support/resident-bench';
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

onLinux('a request that waits for a worker', () => {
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
  const promptsOf = (b: ResidentBench) =>
    b.nextStart((_, ledger) => ledger.column('SELECT count(*) FROM turns')[0]);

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
