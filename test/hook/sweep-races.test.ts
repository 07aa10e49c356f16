// With the resident recorder, a call can begin between two steps of another process's clean-up.
import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { removeUnusedSnapshots } from '../../src/capture/folders/snapshots';
import { sweepSnapshots } from '../../src/recorder/sweep-snapshots';
import { readOpenCalls, updateCall } from '../../src/store/open-calls';
import { thisHolder } from '../../src/store/resident/holder';
import { changesIn, put, recording } from '../recorder/recording';

async function openShellCall() {
  const r = recording();
  put(r.file('a'), 'before');
  const fields = r.write('a', { tool_name: 'Bash', tool_input: { command: 'make' } });
  await r.hook('PreToolUse', fields);
  async function expectWholeChange() {
    put(r.file('a'), 'after');
    assert.deepEqual(changesIn(await r.hook('PostToolUse', fields)), [['observed', 'before', 'after']]);
  }
  return { store: r.store, call: readOpenCalls(r.store)[0], expectWholeChange };
}

describe('the clean-up of snapshots spares a call', () => {
  it('whose hook finishes and leaves while the calls are read', async () => {
    const { store, call, expectWholeChange } = await openShellCall();
    const holder = { ...thisHolder(store), request: 'answered' };
    updateCall(store, { ...call, watch: undefined, beginning: true, holder });
    const lookForHolder = mock.method(process, 'kill', () => (updateCall(store, call), true));
    try {
      sweepSnapshots(store, Date.now(), 0);
    } finally {
      lookForHolder.mock.restore();
    }
    await expectWholeChange();
  });

  it('that begins after the calls were read', async () => {
    const { store, call, expectWholeChange } = await openShellCall();
    const answers = [[], call.watch.areas];
    removeUnusedSnapshots(store, Date.now(), 0, () => answers.shift());
    await expectWholeChange();
  });
});
