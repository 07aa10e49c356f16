import assert from 'node:assert/strict';
import { at, declare, spawnedBy, Story } from '../story';

describe('lineage', () => {
  let s: Story;
  beforeEach(() => (s = new Story()));

  it('hangs nested subagents under the session that called them', async () => {
    await s.import(s.start('a'), s.subagent('a', 'a/outer'), s.subagent('a/outer', 'a/inner'));
    assert.deepEqual(s.lineage(), [
      'a root, full',
      'inner task_spawn of outer, root a, full',
      'outer task_spawn of a, root a, full',
    ]);
  });

  it('takes the link to a spawning call whenever that call arrives, and only the first link', async () => {
    const [call, turn] = s.subagent('a/outer', 'a/inner');
    await s.import(s.start('a'), turn);
    assert.deepEqual(s.lineage(), ['a root, full', 'inner task_spawn of a, root a, full']);
    await s.import(call, s.subagent('a', 'a/inner'));
    assert.equal(s.session('inner').parent, s.session('outer').id);
  });

  it('does not take the agent named on session.start for a child, in either order', async () => {
    await s.import(s.start('a/main'), s.edit('a/main', 'x', null, '1\n'));
    await s.import(
      s.prompt('b/primary', 'Tidy up'),
      s.edit('b/primary', 'y', null, '1\n'),
      s.start('b/primary'),
    );
    assert.deepEqual(s.lineage(), ['a root, full', 'b root, full']);
    assert.deepEqual(
      [s.files('a'), s.files('b')],
      [['added /work/x +1 -0 exact'], ['added /work/y +1 -0 exact']],
    );
    assert.equal(s.session('b').title, 'Tidy up');
  });

  it('keeps a resumed or compacted session the same session', async () => {
    await s.import(
      s.start('a'),
      s.end('a'),
      s.start('a', { trigger: 'resume' }),
      s.start('a', { trigger: 'compact' }),
    );
    assert.deepEqual(s.lineage(), ['a root, full']);
  });

  it('gives a cleared session a root that is no fork', async () => {
    await s.import(s.start('a'), s.start('b', { trigger: 'clear', resumedFrom: { id: 'a' } }));
    assert.deepEqual(s.lineage(), ['a root, full', 'b root, full']);
  });

  it('labels a fork when its origin becomes known', async () => {
    await s.import(s.start('a'), s.start('b', declare({ forkedFrom: null })));
    assert.deepEqual([s.session('b').fork, s.session('b').forkedFrom], [true, null]);
    await s.import(s.prompt('b', 'Go on', declare({ forkedFrom: 'a' })));
    assert.deepEqual(s.lineage(), ['a root, full', 'b root, full, fork of a']);
  });

  it('corrects a session, and those spawned from it, when its creation arrives late', async () => {
    const creation = s.start('a');
    await s.import(s.subagent('a', 'a/early'), s.edit('a', 'x', '1', '2'), s.start('late', spawnedBy('a')));
    assert.deepEqual(s.lineage(), [
      'a root, partial',
      'early root, full, legacy parent a',
      'late session_spawn of a, root a, partial',
    ]);
    await s.import(creation);
    assert.deepEqual(s.lineage(), [
      'a root, full',
      'early task_spawn of a, root a, full',
      'late session_spawn of a, root a, full',
    ]);
    assert.equal(s.session('a').epochStart, null);
  });

  it('moves no session whose creation it has seen', async () => {
    await s.import(s.start('a'), s.start('b'), s.start('c', spawnedBy('a')));
    await s.import(s.prompt('b', 'x', spawnedBy('a')), s.prompt('c', 'x', spawnedBy('b')), s.start('c'));
    assert.deepEqual(s.lineage(), ['a root, full', 'b root, full', 'c session_spawn of a, root a, full']);
  });

  it('puts a late creation on the side of the epoch where it happened', async () => {
    const creation = s.start('b', spawnedBy('a'));
    await s.import(s.edit('a', 'x', '1', '2'), s.prompt('b', 'Go on'));
    await s.import(creation);
    assert.deepEqual(s.lineage(), ['a root, partial', 'b root, full, legacy parent a']);
  });

  it('opens the epoch for changes made before a resume named their agent as the own one', async () => {
    await s.import(s.edit('a/main', 'x', '1', '2'), s.start('a/main', { trigger: 'resume' }));
    assert.deepEqual([s.lineage(), s.session('a').epochStart], [['a root, partial'], at(1)]);
  });

  it('invents no session for a declared parent that it ignores, and takes that event again', async () => {
    const ignored = s.prompt('a', 'x', spawnedBy('b'));
    await s.import(s.start('a'), ignored);
    assert.deepEqual(s.lineage(), ['a root, full']);
    await s.import(s.start('b', spawnedBy('a')), ignored);
  });

  it('refuses a declared parent that would close a cycle, and records nothing of that event', async () => {
    await s.import(s.start('b', spawnedBy('a')));
    const revision = s.context.ledger.revision();
    const problems = await s.tryImport(
      s.start('a', spawnedBy('b')),
      s.start('c', spawnedBy('c')),
      s.start('d', spawnedBy('d/x')),
    );
    assert.deepEqual(
      problems.map(({ rule }) => rule),
      ['session-cycle', 'session-cycle', 'session-cycle'],
    );
    assert.equal(s.context.ledger.revision(), revision);
  });

  it('tells the same id under two sources apart', async () => {
    await s.import(s.start('a'), s.start('a', { source: 'urn:example:other' }));
    const [first, second] = s.api.sessions();
    assert.notEqual(first.root, second.root);
    assert.throws(() => s.api.files('a'), /fits several sessions/);
    assert.equal(s.api.files(first.id.slice(0, 8)).root, first.id);
  });

  it("titles a session by its first prompt until the agent names it, and by the agent's latest name", async () => {
    await s.import(s.prompt('a', `  Fix the\nlogin ${'x'.repeat(200)}`), s.prompt('a', 'And more'));
    assert.match(s.session('a').title, /^Fix the login x{65}…$/);
    await s.import(
      s.prompt('a', '.', declare({ title: 'New' })),
      s.prompt('a', '.', { ...declare({ title: 'Old' }), time: at(0) }),
    );
    assert.equal(s.session('a').title, 'New');
  });

  it('says that a session runs only while it has reason to', async () => {
    s.now = Date.parse(at(60));
    const states = () => [s.session('a').state, s.session('kid').state];
    await s.import(s.start('a'), s.prompt('a', 'Go'), s.subagent('a', 'a/kid'));
    assert.deepEqual(states(), ['running', 'running']);
    s.now += 3_600_000;
    assert.deepEqual(states(), ['idle', 'idle']);
    await s.import(s.end('a'));
    assert.deepEqual(states(), ['ended', 'ended']);
  });
});
