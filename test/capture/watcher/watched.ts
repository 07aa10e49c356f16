/** A repository with a real watcher on it, whose listings are held against those of a full scan. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { MessageChannel, Worker } from 'node:worker_threads';
import type { FolderRules } from '../../../src/capture/folders/area';
import { Git } from '../../../src/capture/folders/git';
import { listWithGit } from '../../../src/capture/folders/listing';
import { readingRules } from '../../../src/capture/folders/reading-rules';
import { openLine, watcherOn } from '../../../src/capture/watcher/client';
import type { Watcher } from '../../../src/capture/watcher/messages';
import { readWatchedCheckouts } from '../../../src/store/resident/watched-checkouts';
import { whenTestEnds } from '../../support/clean-up';
import { sandbox } from '../../support/sandbox';
import { describeIf } from '../../support/skipping';

export const onLinux = describeIf(process.platform === 'linux');

const PATIENCE_MS = 30_000;

/** Notes the commands that it runs. A `status` without names is noted as `scan`. */
class NotingGit extends Git {
  commands: string[] = [];

  override bytes(args: string[], options?) {
    this.commands.push(args[0] === 'status' && args.at(-1) === '--' ? 'scan' : args[0]);
    return super.bytes(args, options);
  }
}

export class Watched {
  box = sandbox();
  root = this.box.project;
  rules: FolderRules = { ...readingRules(this.box.store, 1e6), home: this.box.home, env: this.box.env };
  private pauses = new MessageChannel();
  private thread: Worker;
  watcher: Watcher;

  constructor() {
    const { store } = this.box;
    mkdirSync(store.resident, { recursive: true });
    const pauses = this.pauses.port2;
    this.thread = new Worker(join(__dirname, 'thread.mjs'), {
      workerData: { store, pauses },
      transferList: [pauses],
    });
    whenTestEnds(() => this.thread.terminate());
    this.watcher = this.newLine();
  }

  /** What another of the recorder's workers would have. */
  newLine(patienceMs = PATIENCE_MS): Watcher {
    const watcher = watcherOn(openLine(this.thread), patienceMs);
    return { ...watcher, ask: (root) => watcher.ask(root, Infinity) };
  }

  run(command: string, cwd = this.root) {
    execFileSync('sh', ['-ec', command], { cwd, env: this.box.env, stdio: 'pipe' });
  }

  /** Lists with the watcher, checks that a full scan agrees, and returns the git commands that it took. */
  check(when = '', watcher = this.watcher): string[] {
    const git = new NotingGit(this.root, { ...this.rules, watcher });
    const listing = { ...listWithGit(git, []), scannedAt: undefined };
    assert.deepEqual(listing, listWithGit(new Git(this.root, this.rules), []), when);
    return git.commands;
  }

  /** Lists until the watcher's word is enough. */
  warm() {
    for (let tries = 0; this.check().length > 0; tries++)
      assert.ok(tries < 200, JSON.stringify(this.state()));
  }

  /** Once the watcher has dealt with all that it was told. */
  state() {
    this.watcher.ask(this.root, Infinity);
    return readWatchedCheckouts(this.box.store, process.pid).find(({ root }) => root === this.root);
  }

  whilePaused(act: () => void) {
    const gate = new Int32Array(new SharedArrayBuffer(4));
    this.pauses.port1.postMessage(gate);
    Atomics.wait(gate, 0, 0);
    try {
      act();
    } finally {
      Atomics.store(gate, 0, 2);
      Atomics.notify(gate, 0);
    }
  }
}
