import assert from 'node:assert/strict';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expireCalls } from '../../src/recorder/expire-calls';
import { listOpenCalls, sweepClosedCalls } from '../../src/store/open-calls';
import { withProcess } from '../agents/support';
import { captureOf, changesIn, ofType, put, recording } from './recording';

const SUBAGENT = { agent_id: 'a1', agent_type: 'general-purpose' };
const inHours = (hours) => new Date(Date.now() + hours * 3_600_000);
const outcomes = (events) => ofType(events, 'tool.after').map((event) => event.outcome);
const batch = (call, tool_response) => ({ tool_calls: [{ ...call, tool_response }] });

/** A call has begun, and its file has changed from "old" to "new". */
async function midCall(fields = {}, env = {}) {
  const r = recording();
  Object.assign(r.env, env);
  const call = r.write('a.txt', fields);
  put(r.file('a.txt'), 'old');
  const [before] = await r.hook('PreToolUse', call);
  put(r.file('a.txt'), 'new');
  return { ...r, call, before };
}

describe('closing a call', () => {
  it('ties the change and the result to the start, whose input is only the path', async () => {
    const r = await midCall();
    const [changed, after] = await r.hook('PostToolUse', r.call);
    assert.deepEqual(r.before.tool.input, { path: r.file('a.txt') });
    assert.deepEqual([changed.parentEventId, after.parentEventId], [r.before.id, r.before.id]);
    assert.deepEqual(changed.changes, [{ path: r.file('a.txt'), operation: 'update', agentCaused: true }]);
    assert.equal(captureOf(changed).change.since, r.before.time);
    assert.deepEqual(await r.hook('PostToolUse', r.call), []);
  });

  it('gives nothing to a failed edit whose start it missed', async () => {
    const r = recording();
    put(r.file('a.txt'), 'new');
    assert.deepEqual(changesIn(await r.hook('PostToolUseFailure', r.write('a.txt'))), []);
  });

  for (const [event, fields] of [
    ['Interrupt', { reason: 'stop' }],
    ['Stop', {}],
    ['StopFailure', {}],
    ['SessionEnd', {}],
    ['UserPromptSubmit', { prompt: 'next', prompt_id: 'p2' }],
  ]) {
    it(`only observes a change that ${event} ends`, async () => {
      const r = await midCall();
      const events = await r.hook(event, { ...r.call, ...fields });
      assert.deepEqual([changesIn(events), outcomes(events)], [[['observed', 'old', 'new']], ['cancelled']]);
      assert.equal(events[0].turn.id, 'p1');
    });
  }

  it("leaves a subagent's call open until that subagent or the session ends", async () => {
    for (const [event, fields] of [
      ['SubagentStop', SUBAGENT],
      ['SessionEnd', {}],
    ]) {
      const r = await midCall(SUBAGENT);
      await r.hook('Stop');
      await r.hook('UserPromptSubmit', { prompt: 'next' });
      await r.hook('SubagentStop', { ...SUBAGENT, agent_id: 'a2' });
      await r.hook('SessionEnd', { session_id: 's2' });
      const [changed] = await r.hook(event, fields);
      assert.deepEqual([changed.type, changed.session.agent.id], ['file.changed', 'a1']);
    }
  });

  it('does not settle the call of another process in the same session', async () => {
    const r = await midCall({}, { CLAUDE_PID: String(process.pid) });
    r.env.CLAUDE_PID = String(process.ppid);
    assert.deepEqual(outcomes(await r.hook('SessionEnd')), []);
  });

  it('loses nothing when the delivery fails', async () => {
    const r = await midCall();
    rmSync(r.store.inbox, { recursive: true });
    put(r.store.inbox, 'in the way');
    await r.raw(JSON.stringify(r.payload('PostToolUse', r.call)));
    rmSync(r.store.inbox);
    r.clock.now = () => inHours(1);
    const events = await r.hook('PostToolBatch', batch(r.call, 'anything'));
    assert.deepEqual([changesIn(events), outcomes(events)], [[['observed', 'old', 'new']], ['ok']]);
  });
});

describe('a person changes the file at the permission dialog, then denies the call', () => {
  it('gives the agent nothing after Esc', async () => {
    const events = await (await midCall()).hook('Interrupt', { reason: 'permission_denied' });
    assert.deepEqual([changesIn(events), outcomes(events)], [[], ['denied']]);
  });

  it('gives a subagent nothing, unless its call does go on to succeed', async () => {
    const [denied, running] = [await midCall(SUBAGENT), await midCall(SUBAGENT)];
    for (const r of [denied, running]) await r.hook('Interrupt', { reason: 'permission_denied' });
    const events = await denied.hook('SessionEnd');
    assert.deepEqual([changesIn(events), outcomes(events)], [[], ['denied']]);
    assert.deepEqual(changesIn(await running.hook('PostToolUse', running.call)), [['exact', 'old', 'new']]);
  });

  it('is not assumed when the batch says that the call succeeded', async () => {
    const r = await midCall();
    const events = await r.hook(
      'PostToolBatch',
      batch(r.call, 'The file a.txt has been updated successfully.'),
    );
    assert.deepEqual(changesIn(events), [['observed', 'old', 'new']]);
  });
});

describe('expiry', () => {
  it('turns the call of a killed agent into one gap, dated at its start', async () => {
    const r = await withProcess('claude', (pid) => midCall({}, { CLAUDE_PID: String(pid) }));
    expireCalls(r.store, new Date());
    expireCalls(r.store, new Date());
    const [after, ...others] = r.take();
    assert.match(captureOf(after).call.gap, /agent ended/);
    assert.deepEqual([after.time, others], [r.before.time, []]);
  });

  it('waits 24 hours for a process that it never saw, and still takes a later result', async () => {
    const r = await midCall({}, { CLAUDE_PID: '2000000000' });
    expireCalls(r.store, inHours(23));
    assert.deepEqual(r.take(), []);
    const { now } = r.clock;
    r.clock.now = () => inHours(25);
    expireCalls(r.store, r.clock.now());
    assert.match(captureOf(r.take()[0]).call.gap, /24 hours/);
    r.clock.now = now;
    assert.deepEqual(changesIn(await r.hook('PostToolUse', r.call)), [['exact', '<not-captured>', 'new']]);
  });

  it('clears what closed calls and killed writers left behind', async () => {
    const r = await midCall();
    await r.hook('PostToolUse', r.call);
    put(join(r.store.calls, 'x.call.1.tmp'), '{');
    put(join(r.store.calls, 'y.call'), '{');
    expireCalls(r.store, inHours(1));
    sweepClosedCalls(r.store, inHours(1));
    assert.deepEqual([readdirSync(r.store.calls), listOpenCalls(r.store)], [[], []]);
    assert.match(r.faults().join(), /damaged/);
  });

  it('creates nothing when there is no store', () => {
    const { store } = recording();
    rmSync(store.root, { recursive: true });
    expireCalls(store, new Date());
    assert.equal(existsSync(store.root), false);
  });
});
