import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import { mock } from 'node:test';
import { debounce } from '../../src/editor/live/debounce';
import { StoreWatcher } from '../../src/editor/live/store-watcher';
import { deliver, listEntries } from '../../src/store/inbox';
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
