import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { MOST_GIT_SETTINGS } from '../../src/agents/hook-variables';
import { readAddress, writeAddress } from '../../src/store/resident/address';
import { MAX_PAYLOAD_BYTES, Request } from '../../src/store/resident/requests';
import { eventually } from '../e2e/editor/support/eventually';
import { QUIET } from '../e2e/faults/support/bench';
import { creationOf, freeze, onLinux, ResidentBench } from '../e2e/faults/support/resident-bench';
import { itIf } from '../support/skipping';
import { storeFilesHolding } from '../support/store-search';

const works = ([program, ...args]: string[]) => spawnSync(program, args).status === 0;
/** In a mount namespace of its own, after `script`. */
const after = (script: string, flags = '-rm') => [
  'unshare',
  flags,
  'sh',
  '-c',
  `${script} && exec "$@"`,
  'sh',
];
const HIDE_PROC = 'mount -t tmpfs tmpfs /proc';

const SHELLS = {
  dash: ['dash'],
  bash: ['bash'],
  'bash --posix': ['bash', '--posix'],
  'bash with strict options in its environment': [
    'env',
    'SHELLOPTS=errexit:nounset:noclobber:monitor',
    'bash',
  ],
  busybox: ['busybox', 'sh'],
  'bash --posix without /proc, as on macOS': [...after(HIDE_PROC), 'bash', '--posix'],
  'dash without /proc': [...after(HIDE_PROC), 'dash'],
};

const ODD_VALUES = {
  AI_AGENT: '',
  CLAUDE_CONFIG_DIR: `/a b/'c' "d" $(e) \`f\` \\n %s * é 日本=`,
  CLAUDE_ENV_FILE: '\n/two\n\nlines\n',
};

/** One request, with the recorder frozen meanwhile, so that the test can read it. */
async function readRequest(b: ResidentBench, recorder: number, payload: string) {
  await freeze(recorder);
  const sent = b.send(payload);
  const contents = await eventually(() =>
    Request.all(b.store)
      .find(({ isReady }) => isReady)
      .read(),
  );
  const holders = storeFilesHolding(b.store, b.env.API_KEY);
  process.kill(recorder, 'SIGCONT');
  await sent;
  return { ...contents, holders };
}

onLinux('the launcher', () => {
  for (const [name, shell] of Object.entries(SHELLS)) {
    itIf(works([...shell, '-c', ':']))(
      `hands over the payload and only the listed variables under ${name}`,
      async () => {
        const b = new ResidentBench();
        const recorder = await b.warmUp();
        b.command = [...shell, b.launcher, 'claude-code'];
        Object.assign(b.env, ODD_VALUES, { API_KEY: 'not-for-the-recorder' });
        const payload = JSON.stringify(b.box.payload('UserPromptSubmit', { prompt: 'é' }));
        const request = await readRequest(b, recorder, payload);
        assert.deepEqual(
          [request.agent, request.caller.folder, request.caller.parent],
          ['claude-code', b.box.project, process.pid],
        );
        assert.deepEqual([String(request.payload), request.holders], [payload, []]);
        for (const [variable, value] of Object.entries(ODD_VALUES))
          assert.equal(request.env[variable], value);
        assert.equal('CLAUDE_PID' in request.env, false);

        await b.edit('a');
        assert.deepEqual([b.nodeStarts, b.faults(), await b.changes()], [1, [], [creationOf('a')]]);
      },
    );
  }

  it("gives the recorder's git the variables of this hook, and no others", async () => {
    const b = new ResidentBench();
    b.env.API_KEY = 'not-for-the-recorder';
    await b.warmUp();
    execFileSync('git', ['init', '-q'], { cwd: b.box.project, env: b.box.env });
    const seen = join(b.box.dir, 'seen');
    b.wrapGit(`env >>'${seen}'`);
    b.env.XDG_CONFIG_HOME = '/of this hook';
    await b.shell('a');
    assert.match(readFileSync(seen, 'utf8'), /^XDG_CONFIG_HOME=\/of this hook$/m);
    assert.doesNotMatch(readFileSync(seen, 'utf8'), /not-for-the-recorder/);
    assert.equal(b.nodeStarts, 1);
  });

  const STRANGERS: Record<string, { prefix?: string[]; canRun?: boolean; prepare?(b: ResidentBench): void }> =
    {
      'in another mount namespace': { prefix: ['unshare', process.getuid?.() === 0 ? '-m' : '-rm'] },
      'in another pid namespace': { prefix: ['unshare', process.getuid?.() === 0 ? '-pf' : '-rpf'] },
      'on another machine without /proc': {
        prefix: after(`${HIDE_PROC} && hostname not-${hostname().length}`, '-rmu'),
      },
      'of another user': {
        canRun: process.getuid?.() === 0,
        prepare: ({ store }) => execFileSync('chown', ['65534', store.root, store.resident]),
      },
    };
  for (const [where, { prefix = [], canRun = true, prepare }] of Object.entries(STRANGERS)) {
    itIf(canRun && works([...prefix, 'true']))(
      `records by itself ${where}, and starts no recorder`,
      async () => {
        const b = new ResidentBench();
        const recorder = await b.warmUp();
        prepare?.(b);
        // A request would wait for this recorder.
        await freeze(recorder);
        const runtime = readFileSync(b.machine.runtime, 'utf8');
        const told = join(b.box.dir, 'told');
        b.program('counting-node', `echo "$AGENT_LINEAGE_REQUEST" >>'${told}'\n${runtime}`);
        b.prefix = prefix;
        // Some builds of Node find their libraries through /proc.
        b.env.LD_LIBRARY_PATH = join(process.execPath, '../../lib');
        await b.edit('a');
        assert.equal(readFileSync(told, 'utf8'), 'none\nnone\n');
        assert.deepEqual([b.faults(), b.recorders(), await b.changes()], [[], [recorder], [creationOf('a')]]);
      },
    );
  }

  it("leaves another machine's address alone", async () => {
    const b = new ResidentBench();
    await b.warmUp();
    const address = { ...readAddress(b.store), place: 'another machine', pid: process.pid };
    await b.killRecorders();
    writeAddress(b.store, address);
    await b.edit('a');
    assert.deepEqual(
      [b.recorders(), readAddress(b.store), await b.changes()],
      [[], address, [creationOf('a')]],
    );
  });

  for (const program of ['/usr/bin/head', '/bin/sleep']) {
    it(`starts the hook where there is no ${program}`, async () => {
      const b = new ResidentBench();
      const without = join(b.store.bin, 'without');
      writeFileSync(without, readFileSync(b.launcher, 'utf8').replaceAll(program, `/missing${program}`));
      await b.warmUp();
      b.command = ['/bin/sh', without, 'claude-code'];
      await b.edit('a');
      assert.deepEqual([b.nodeStarts, b.faults(), await b.changes()], [3, [], [creationOf('a')]]);
    });
  }

  it('starts the hook for a request that the recorder declines, and keeps the recorder', async () => {
    const b = new ResidentBench();
    const recorder = await b.warmUp();
    b.env.GIT_CONFIG_COUNT = `${MOST_GIT_SETTINGS + 1}`;
    await b.edit('a');
    assert.deepEqual([b.nodeStarts, await b.running(), b.requestFiles()], [3, recorder, []]);
    assert.deepEqual(await b.changes(), [creationOf('a')]);
  });

  it('leaves no child for init to reap', async () => {
    const b = new ResidentBench();
    await b.warmUp();
    for (const shell of ['dash', 'bash'].filter((each) => works([each, '-c', ':']))) {
      const { child, ended } = b.start(['setsid', shell, b.launcher, 'claude-code'], b.env);
      child.stdin.end(JSON.stringify(b.box.payload('Stop')));
      assert.deepEqual(await ended, QUIET);
      // A zombie still counts as a member of its group.
      assert.throws(() => process.kill(-child.pid, 0), { code: 'ESRCH' });
    }
    assert.equal(b.nodeStarts, 1);
  });

  it('has the recorder refuse a payload that is empty, garbage or too large, and go on', async () => {
    const b = new ResidentBench();
    const recorder = await b.warmUp();
    for (const garbage of ['', 'null', Buffer.from([0, 0, 0xff, 0, 0])]) await b.send(garbage);
    assert.deepEqual(await b.run(b.command, Buffer.alloc(MAX_PAYLOAD_BYTES + 1), b.env), QUIET);
    assert.equal(b.faults().length, 4);
    assert.match(b.faults()[3], /larger than the limit of 128 MiB/);
    await b.edit('a', 'a', { tool_response: 'x'.repeat(5_000_000) });
    assert.deepEqual([b.nodeStarts, b.recorders(), await b.changes()], [1, [recorder], [creationOf('a')]]);
  });

  it('gives up on a payload that never ends, and leaves nothing of it', async () => {
    const b = new ResidentBench({ hookBudgetMs: 200 });
    await b.startWith('long-timers.cjs');
    const { child, ended } = b.start(b.command, b.env);
    child.stdin.write('{');
    assert.deepEqual(await ended, QUIET);
    assert.deepEqual(b.faults(), ['The payload did not arrive within the time budget of 200 ms.']);
    await eventually(() => assert.deepEqual(b.requestFiles(), []));
  });
});
