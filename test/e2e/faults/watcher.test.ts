import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { isRecorder, readAddress, writeAddress } from '../../../src/store/resident/address';
import { readWatchedCheckouts } from '../../../src/store/resident/watched-checkouts';
import { updateSettings } from '../../../src/store/settings';
import { INIT } from '../../capture/workplace';
import { whenTestEnds } from '../../support/clean-up';
import { Bench, numbered } from './support/bench';
import { rounds, skip, Tally } from './support/tally';

const NAMESPACES = 'it takes Linux with user namespaces';
const inNamespace = (script: string, flags = '-r') => ['unshare', flags, 'sh', '-c', script];
const canRun = ([program, ...args]: string[]) => spawnSync(program, args).status === 0;
const limitTo = (watches: number) => `echo ${watches} > /proc/sys/user/max_inotify_watches`;

async function until(isTrue: () => unknown, what: string) {
  for (const start = Date.now(); !isTrue(); await setTimeout(10))
    assert.ok(Date.now() - start < 60_000, what);
}

/** A repository in which shell calls go through the installed launcher to a real recorder. */
class Checkout {
  bench = new Bench();
  box = this.bench.box;
  /** The name of each file that a call has changed. */
  expected: string[] = [];
  pid = 0;

  constructor(folders: string[]) {
    for (const folder of folders) {
      mkdirSync(this.box.file(folder));
      writeFileSync(this.box.file(`${folder}/tracked-${folder}`), 'one\n');
    }
    execFileSync('sh', ['-ec', INIT], { cwd: this.box.project, env: this.box.env });
  }

  /** Starts all later programs in a namespace in which `setUp` has run. */
  async enter(setUp: string) {
    const { child } = this.bench.start(inNamespace(`${setUp} && echo && cat`, '-rm'));
    await once(child.stdout, 'readable');
    const enter = ['--user', '--mount', '--preserve-credentials', `--wd=${this.box.project}`];
    this.bench.prefix = ['nsenter', `--target=${child.pid}`, ...enter];
  }

  async start() {
    const { store } = this.bench;
    updateSettings(store, { residentRecorder: true });
    await this.bench.quietly('connect', 'claude-code');
    await this.hook('SessionStart', { source: 'startup' });
    await until(() => readAddress(store), 'the recorder starts');
    const pid = (this.pid = readAddress(store).pid);
    // On a busy machine, a hook would otherwise record by itself and replace the recorder.
    writeAddress(store, { ...readAddress(store), waitMs: 20_000 });
    whenTestEnds(async () => {
      if (isRecorder(store, pid)) process.kill(pid, 'SIGKILL');
      await until(() => !isRecorder(store, pid), 'the recorder ends');
    });
  }

  async hook(name: string, fields: object) {
    const launcher = ['/bin/sh', join(this.bench.store.bin, 'hook'), 'claude-code'];
    const seen = await this.bench.run(launcher, JSON.stringify(this.box.payload(name, fields)));
    assert.deepEqual(seen, { code: 0, signal: null, stdout: '', stderr: '' });
  }

  async shell(act: () => unknown = () => {}) {
    const call = this.box.write('', { tool_name: 'Bash', tool_input: { command: 'make' } });
    await this.hook('PreToolUse', call);
    await act();
    await this.hook('PostToolUse', call);
  }

  change(folder: string, name = `tracked-${folder}`) {
    appendFileSync(this.box.file(`${folder}/${name}`), 'more\n');
    this.expected.push(name);
  }

  /** Makes calls that change nothing until the recorder says this of the checkout. */
  async reach(state: RegExp) {
    const said = () => JSON.stringify(readWatchedCheckouts(this.bench.store, this.pid));
    for (let calls = 0; !state.test(said()); calls++) {
      assert.ok(calls < 100, said());
      await this.shell();
    }
  }

  /** As the kernel counts them. */
  watches(): number {
    const folder = `/proc/${this.pid}/fdinfo`;
    const { stdout } = spawnSync('cat', readdirSync(folder), { cwd: folder, encoding: 'utf8' });
    return stdout.split('\n').filter((line) => line.startsWith('inotify wd:')).length;
  }

  async finish(tally: Tally, tried: string) {
    assert.deepEqual([this.box.faults(), readAddress(this.bench.store).pid], [[], this.pid]);
    const found = await this.bench.recorded();
    tally.expect(this.expected, found);
    tally.finish(tried);
    assert.equal(found.length, this.expected.length);
  }
}

describe("the recorder's watcher", function () {
  this.timeout(Math.max(this.timeout(), 180_000));

  it('loses nothing when its queue overflows', async function () {
    const fault = 'Watcher overflows';
    if (process.platform !== 'linux') skip(this, fault, 'only Linux has a watcher');
    const length = Number(readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8'));
    if (length > 100_000) skip(this, fault, "this system's queue is too long to fill");
    const folders = numbered('folder', rounds(2, 20));
    const [c, tally] = [new Checkout(folders), new Tally(fault)];
    const names = ['noise', 'din'].map(c.box.file);
    await c.start();
    const isStopped = (thread: string) =>
      /\) T /.test(readFileSync(`/proc/${c.pid}/task/${thread}/stat`, 'utf8'));

    for (const folder of folders) {
      await c.reach(/"watching"/);
      writeFileSync(names[0], '');
      await c.shell(async () => {
        process.kill(c.pid, 'SIGSTOP');
        await until(() => readdirSync(`/proc/${c.pid}/task`).every(isStopped), 'the recorder stops');
        // Each renaming is two events, and the file ends up where it was. What follows finds no room in the queue.
        for (let count = 0; count < length / 2; count++) {
          renameSync(names[0], names[1]);
          renameSync(names[1], names[0]);
        }
        c.change(folder);
        mkdirSync(c.box.file(`${folder}/unseen`));
        process.kill(c.pid, 'SIGCONT');
      });
      await c.reach(/"watching"/);
      await c.shell(() => c.change(`${folder}/unseen`, `new-${folder}`));
    }
    await c.finish(tally, `${folders.length} bursts of ${2 * length} events`);
  });

  it('gives its watches back at the limit, says so, and lets git scan', async function () {
    const fault = 'Limit of watches';
    if (!canRun(inNamespace(limitTo(20), '-rm'))) skip(this, fault, NAMESPACES);
    const folders = numbered('folder', 40);
    const [c, tally] = [new Checkout(folders), new Tally(fault)];
    await c.enter(limitTo(20));
    await c.start();
    await c.reach(/"scanning".*max_user_watches/);
    // What is left are the few on the store's own folders.
    await until(() => c.watches() < 8, 'the watches are given back');
    for (const folder of folders.slice(0, rounds(3, 40))) await c.shell(() => c.change(folder));
    assert.ok(c.watches() < 8);
    await c.finish(tally, `${c.expected.length} calls in 41 folders, with 20 watches allowed`);
  });

  it('lets git scan when the system gives it no watch at all', async function () {
    const fault = 'No watches at all';
    if (!canRun(inNamespace(limitTo(0), '-rm'))) skip(this, fault, NAMESPACES);
    const folders = numbered('folder', rounds(1, 10));
    const [c, tally] = [new Checkout(folders), new Tally(fault)];
    await c.enter(limitTo(0));
    await c.start();
    await c.reach(/"scanning".*no watches/);
    for (const folder of folders) await c.shell(() => c.change(folder));
    await c.finish(tally, `${folders.length} calls`);
  });

  it('notices a folder that is mounted over a watched one', async function () {
    const fault = 'Mount inside a watched checkout';
    if (!canRun(inNamespace(`mount --bind "${__dirname}" "${__dirname}"`, '-rm')))
      skip(this, fault, NAMESPACES);
    const [c, tally] = [new Checkout(['a b']), new Tally(fault)];
    await c.enter(':');
    await c.start();
    await c.reach(/"watching"/);
    await c.shell(async () => {
      const script = 'cd "$1"; cp -a "a b" ../copy; mount --bind ../copy "a b"; echo new > "a b/mounted"';
      assert.equal((await c.bench.run(['sh', '-ec', script, 'sh', c.box.project])).code, 0);
      c.expected.push('mounted');
    });
    await c.reach(/"scanning".*mounted inside/);
    await c.finish(tally, '1 mount');
  });
});
