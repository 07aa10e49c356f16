import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { currentOpenCalls } from '../../src/store/open-calls-cache';
import { recording } from '../recorder/recording';

describe('the open calls, asked for again and again', () => {
  it('are read once while nothing changes, and again as soon as a call begins or ends', async () => {
    const r = recording();
    const ids = () => currentOpenCalls(r.store).map(({ id }) => id);
    async function settle() {
      while (currentOpenCalls(r.store) !== currentOpenCalls(r.store)) await setTimeout(10);
    }
    const [first, second] = [r.write('a'), r.write('b')];
    assert.deepEqual(ids(), []);
    await r.hook('PreToolUse', first);
    await settle();
    assert.deepEqual(ids(), ['call1']);
    await r.hook('PreToolUse', second);
    assert.deepEqual(ids().sort(), ['call1', 'call2']);
    await settle();
    await r.hook('PostToolUse', first);
    assert.deepEqual(ids(), ['call2']);
  });
});
