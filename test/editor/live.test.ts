import assert from 'node:assert/strict';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { debounce } from '../../src/editor/live/debounce';
import { GitWatcher } from '../../src/editor/live/git-watcher';
import { oneAtATime } from '../../src/editor/live/one-at-a-time';
import { StoreWatcher } from '../../src/editor/live/store-watcher';
import { deliver, listEntries } from '../../src/store/inbox';
import { Checkout } from '../e2e/editor/support/checkout';
import { eventually } from '../e2e/editor/support/eventually';
import { sandbox } from '../support/sandbox';

describe('debounce', () => {
  beforeEach(() => mock.timers.enable({ apis: ['setTimeout'] }));
  afterEach(() => mock.timers.reset());

  function runsAfter(pauses) {
    let runs = 0;
    const soon = debounce(() => runs++, 100, 1000);
    for (const pause of pauses) {
      soon.request();
      mock.timers.tick(pause);
    }
    return runs;
  }

  it('runs once for a burst', () => assert.equal(runsAfter([10, 10, 5000]), 1));

  it('still runs when requests never pause', () => assert.equal(runsAfter(Array(50).fill(50)), 2));
});

describe('one at a time', () => {
  it('answers all calls made during a run with one later run, also if the first fails', async () => {
    const runs = [];
    const request = oneAtATime(() => runs[runs.push(Promise.withResolvers()) - 1].promise);
    const first = request();
    await setImmediate();
    const later = Promise.all([request(), request()]);
    await setImmediate();
    assert.equal(runs.length, 1);

    runs[0].reject(new Error('failed'));
    await assert.rejects(first, /failed/);
    await setImmediate();
    runs[1].resolve();
    await later;
    assert.equal(runs.length, 2);
  });
});

describe('the store watcher', () => {
  it('follows a store that is missing at first, deleted, and made again', async () => {
    const { store } = sandbox();
    let seen;
    const watcher = new StoreWatcher(store, () => {
      watcher.attach();
      seen = existsSync(store.root) ? listEntries(store).length : 'no store';
    });
    watcher.attach();
    try {
      for (let round = 0; round < 2; round++) {
        mkdirSync(store.root);
        for (const entries of [1, 2]) {
          deliver(store, 'hook', ['{}']);
          await eventually(() => assert.equal(seen, entries));
        }
        rmSync(store.root, { recursive: true });
        await eventually(() => assert.equal(seen, 'no store'));
      }
    } finally {
      watcher.dispose();
    }
  });
});

describe('the git watcher', () => {
  const steps = {
    'a commit': ['commit', '--allow-empty', '--message=More'],
    'a checkout': ['checkout', 'topic/deep/one'],
    'a branch that is deleted in a folder': ['branch', '--delete', 'topic/deep/one'],
    'a remote branch that moves': ['update-ref', 'refs/remotes/origin/topic/one', 'HEAD'],
  };
  for (const [name, args] of Object.entries(steps)) {
    it(`notices ${name}`, async () => {
      const checkout = new Checkout(sandbox().project, { 'a.txt': 'a\n' });
      checkout.git('branch', 'topic/deep/one');
      checkout.git('update-ref', 'refs/remotes/origin/topic/one', 'HEAD');
      checkout.commit();
      let changes = 0;
      const watcher = new GitWatcher(() => changes++);
      await watcher.attach([join(checkout.top, '.git')]);
      try {
        checkout.git(...args);
        await eventually(() => assert.ok(changes > 0));
      } finally {
        watcher.dispose();
      }
    });
  }
});
