import assert from 'node:assert/strict';
import { spawnedBy, Story } from '../story';

function told({ kind, ...cause }) {
  if (kind === 'call')
    return `call ${cause.call.tool}${cause.spawned ? ` spawned ${cause.spawned.title}` : ''}`;
  if (kind === 'context') return `${cause.change.kind} ${cause.change.phase}`;
  return `${kind} ${cause.prompt ?? cause.eventId ?? cause.type ?? cause.origin.title}`;
}

describe('why a change happened', () => {
  let s: Story;
  beforeEach(() => (s = new Story()));
  const why = (root) => s.api.why(root, s.api.files(root).files[0].afterKey.receipt).causes.map(told);
  const task = (type, members, envelope = {}) =>
    s.event(`task.change.${type}`, 'a', { task: { id: '1', operation: 'update', ...members }, ...envelope });

  function delegated() {
    const prompt = s.prompt('a', 'Fix it');
    const [spawn, turn] = s.subagent('a', 'a/kid', 'Find it');
    const call = s.call('a/kid', 'c', 'Edit', {}, { turn: turn.turn });
    return [
      s.start('a'),
      prompt,
      s.prompt('a', 'Unrelated'),
      { ...spawn, turn: prompt.turn },
      turn,
      call,
      s.edit('a/kid', 'x', '1', '2', { parentEventId: call.id }),
    ];
  }

  it('leads from the prompt through the spawning call to the tool call, in either order of arrival', async () => {
    for (const order of ['slice', 'toReversed']) {
      s = new Story();
      await s.import(delegated()[order]());
      assert.deepEqual(why('a'), [
        'prompt Fix it',
        'call Agent spawned Find it',
        'prompt Find it',
        'call Edit',
      ]);
    }
  });

  it("keeps a legacy parent's causes apart from the subagent's own, and loses them with that parent", async () => {
    await s.import(delegated().slice(1));
    const read = () => {
      const { causes, inLegacyParents } = s.api.why('kid', s.api.files('kid').files[0].afterKey.receipt);
      return [
        inLegacyParents.map(told),
        causes.map(told).at(-1),
        causes.some(({ prompt }) => prompt === 'Fix it'),
      ];
    };
    assert.deepEqual(read(), [['prompt Fix it', 'call Agent spawned Find it'], 'call Edit', false]);
    await s.api.delete('a');
    assert.deepEqual(read(), [[], 'call Edit', false]);
  });

  it("does not give a subagent's later prompt the cause of its first", async () => {
    const later = s.prompt('a/kid', 'Now this');
    const events = delegated().slice(0, -2);
    const again = { ...later, time: s.prompt('a', 'Third').time };
    await s.import(...events, again, s.edit('a/kid', 'x', '1', '2', { turn: later.turn }));
    assert.deepEqual(why('a'), ['prompt Now this']);
    assert.deepEqual(
      s.api.turnGroups('a').map(({ prompt }) => prompt),
      [null],
    );
  });

  it('does not take a command that was running for the cause of a session that names only its parent', async () => {
    await s.import(
      s.start('a'),
      s.call('a', 'c', 'Bash', { command: 'sleep 60' }),
      s.start('kid', spawnedBy('a')),
      s.call('kid', 'k', 'Edit'),
    );
    await s.import(s.edit('kid', 'x', '1', '2', { parentEventId: 'e4' }));
    assert.deepEqual(why('a'), ['call Edit']);
  });

  it('shows a proposal with its result, and a parent that never came as not received', async () => {
    const call = s.call('a', 'c', 'Todo', {}, { parentEventId: 'lost' });
    const proposal = task('before', { change: { status: 'done' } }, { parentEventId: call.id });
    const result = task('after', { change: { status: 'review' } }, { parentEventId: proposal.id });
    await s.import(call, proposal, result, s.edit('a', 'x', '1', '2', { parentEventId: result.id }));
    assert.deepEqual(why('a'), ['not-received lost', 'call Todo', 'task proposed', 'task applied']);
  });

  it("tells nothing of a deleted origin, or of another root's call", async () => {
    await s.import(delegated());
    await s.api.delete('kid');
    assert.deepEqual(why('a'), ['deleted Deleted session']);
    const call = s.call('a', 'theirs', 'Bash', { command: 'private' });
    await s.import(call, s.edit('b', 'x', '1', '2', { parentEventId: call.id }));
    assert.deepEqual(why('b'), ['event tool.before']);
  });

  it("lists a session's turns with their calls and paths", async () => {
    await s.import(delegated());
    assert.partialDeepStrictEqual(s.api.turns('kid'), [
      { prompt: 'Find it', calls: [{ tool: 'Edit', outcome: null, paths: ['/work/x'] }] },
    ]);
  });

  it('never shows a proposal without a result as applied', async () => {
    const standing = () =>
      s.api
        .plans('a')
        .tasks.map(({ title, standing, status, pending }) => [title, standing, status, pending.length]);
    await s.import(task('before', { operation: 'create', change: { subject: 'Test', status: 'open' } }));
    assert.deepEqual(standing(), [['Test', 'proposed', null, 1]]);
    await s.import(
      task('after', { change: { status: 'blocked' } }),
      task('before', { change: { status: 'completed' } }),
    );
    assert.deepEqual(standing(), [['Test', 'applied', 'blocked', 1]]);
  });
});
