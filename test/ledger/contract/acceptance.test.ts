/** The session lineage contract. Each test of the first group bears the words of one acceptance criterion. */
import assert from 'node:assert/strict';
import { cliJson, runCli } from '../../support/cli';
import { storeFilesHolding } from '../../support/store-search';
import { at, spawnedBy, Story } from '../story';
import { danglingReferences } from './integrity';

describe('session lineage contract', () => {
  let s: Story;
  beforeEach(() => (s = new Story()));
  const listed = (session) => s.api.lineage(session).map(({ nativeId }) => nativeId);
  const origins = (session) => s.api.files(session).files.flatMap((file) => file.origins);

  describe('acceptance criteria', () => {
    it('Every newly created session has exactly one lineage root', async () => {
      const events = [
        s.start('a'),
        s.start('cleared', { trigger: 'clear', resumedFrom: { id: 'a' } }),
        s.fork('forked', 'a'),
        ...s.subagent('a', 'a/kid'),
        s.start('spawned', spawnedBy('a')),
      ];
      await s.import(events, events);
      const roots = s.api.roots({ limit: 10 }).roots.map(({ session }) => session.nativeId);
      assert.deepEqual(roots.map(listed), [['a', 'kid', 'spawned'], ['forked'], ['cleared']]);
      assert.deepEqual(
        s.api.sessions().map(({ root, mode }) => [s.api.session(root).nativeId, mode]),
        ['a', 'a', 'a', 'forked', 'cleared'].map((root) => [root, 'full']),
      );
    });

    it('Registered task and session-spawn paths from a full or partial parent create typed parent-child edges that resolve to the same root; a pre-epoch legacy parent follows the explicit non-aggregating legacy-parent rule', async () => {
      await s.import(s.start('f'), s.edit('p', 'p', null, '1\n'), s.prompt('l', 'Go on'));
      for (const parent of ['f', 'p', 'l']) {
        await s.import(
          s.subagent(parent, `${parent}/${parent}-task`),
          s.start(`${parent}-spawn`, spawnedBy(parent)),
          s.edit(`${parent}/${parent}-task`, 'task', null, '1\n'),
          s.edit(`${parent}-spawn`, 'spawn', null, '1\n'),
        );
      }
      assert.deepEqual(s.lineage(), [
        'f root, full',
        'f-spawn session_spawn of f, root f, full',
        'f-task task_spawn of f, root f, full',
        'l root, legacy',
        'l-spawn root, full, legacy parent l',
        'l-task root, full, legacy parent l',
        'p root, partial',
        'p-spawn session_spawn of p, root p, partial',
        'p-task task_spawn of p, root p, partial',
      ]);
      assert.deepEqual(
        ['f', 'p', 'l', 'l-task'].map((root) => s.files(root).length),
        [2, 3, 0, 1],
      );
    });

    it('A fork creates a distinct root and never inherits mutation ownership or external evidence', async () => {
      const edit = s.edit('a', 'x', '1\n', '2\n');
      await s.import(s.start('a'), edit, s.fork('b', 'a'));
      // A fork's transcript is a copy, so its producer may report the origin's events again under the new id.
      const [problem] = await s.tryImport({ ...edit, session: { id: 'b', cwd: '/work' } });
      assert.equal(problem.rule, 'reused-identity');
      assert.deepEqual(s.lineage(), ['a root, full', 'b root, full, fork of a']);
      assert.deepEqual(s.files('b'), []);
      const [{ afterKey }] = s.api.changes('a', s.api.files('a').files[0]);
      assert.throws(() => s.api.fileState({ ...afterKey, session: 'b' }), /not, or no longer, part of/);
      await s.import(s.edit('b', 'x', '2\n', '3\n'));
      assert.deepEqual([s.show('a', '/work/x', 'after'), s.show('b', '/work/x', 'before')], ['2\n', '2\n']);
    });

    it('Child archival and deletion preserve the root-permitted origin projection without retaining child-private state beyond policy', async () => {
      await s.import(s.start('a'), s.subagent('a', 'a/kid', 'Secret errand'));
      await s.import(s.edit('a/kid', 'x', null, 'secret bytes\n'));
      const origin = { id: s.session('kid').id, title: 'Secret errand', edge: 'task_spawn', deletedAt: null };
      s.api.archive('kid', true);
      assert.deepEqual([origins('a'), s.show('a', '/work/x', 'after')], [[origin], 'secret bytes\n']);
      await s.api.delete('kid');
      const deletedAt = new Date(s.now).toISOString();
      assert.deepEqual(origins('a'), [{ ...origin, title: 'Deleted session', deletedAt }]);
      for (const words of ['Secret errand', 'secret bytes'])
        assert.deepEqual(storeFilesHolding(s.box.store, words), []);
    });

    it('Pre-existing sessions resolve as legacy and are never reconstructed into a false lineage', async () => {
      await s.import(s.start('resumed', { trigger: 'resume' }), s.prompt('midway', 'Go on'));
      s.history(
        s.start('past'),
        s.subagent('past', 'past/kid'),
        s.edit('past/kid', 'x', null, '1\n'),
        s.start('other', spawnedBy('past')),
      );
      assert.deepEqual(s.lineage(), [
        'kid root, legacy, legacy parent past',
        'midway root, legacy',
        'other root, legacy',
        'past root, legacy',
        'resumed root, legacy',
      ]);
      await s.import(s.start('past'));
      assert.deepEqual([listed('past'), s.files('past')], [['past'], []]);
    });

    it('A lineage query returns only the root and its registered descendants, never unrelated concurrent sessions', async () => {
      await s.import(
        s.start('a'),
        s.start('b'),
        s.subagent('a', 'a/a1'),
        s.subagent('b', 'b/b1'),
        s.start('a2', spawnedBy('a/a1')),
        s.fork('c', 'a'),
        ['a/a1', 'b/b1', 'a2', 'c'].map((who, step) => s.edit(who, 'x', `${step}\n`, `${step + 1}\n`)),
      );
      for (const member of ['a', 'a1', 'a2']) assert.deepEqual(listed(member), ['a', 'a1', 'a2']);
      assert.deepEqual([listed('b1'), listed('c')], [['b', 'b1'], ['c']]);
      assert.deepEqual(
        origins('a').map(({ id }) => s.api.session(id).nativeId),
        ['a1', 'a2'],
      );
    });
  });

  describe('invariants and resolutions', () => {
    it("Root ownership does not grant child access to another session's private evidence", async () => {
      const sessions = { a: 'a', left: 'a/left', right: 'a/right', below: 'a/below', b: 'b' };
      await s.import(s.start('a'), s.start('b'), s.subagent('a', 'a/left'), s.subagent('a', 'a/right'));
      await s.import(s.subagent('a/left', 'a/below'));
      await s.import(Object.entries(sessions).map(([name, who]) => s.edit(who, name, null, name)));
      const reached = (reader) =>
        Object.keys(sessions).filter((owner) => {
          const [{ afterKey }] = s.api.changes(owner, { path: `/work/${owner}`, imported: false });
          const ways = [
            () => s.api.fileState({ ...afterKey, session: reader }),
            () => s.show(reader, `/work/${owner}`, 'after'),
            () => s.api.why(reader, afterKey.receipt),
          ].map(succeeds);
          assert.equal(new Set(ways).size, 1, `${reader} reading ${owner}`);
          return ways[0];
        });
      assert.deepEqual(Object.keys(sessions).map(reached), [
        ['a', 'left', 'right', 'below'],
        ['left', 'below'],
        ['right'],
        ['below'],
        ['b'],
      ]);
    });

    it("A child's account of a change stops at the child, and its root's goes on to the root's prompt", async () => {
      const prompt = s.prompt('a', 'The words of the parent');
      const [call, turn] = s.subagent('a', 'a/kid', 'The errand');
      const edit = s.edit('a/kid', 'x', null, '1\n', { turn: turn.turn });
      await s.import(s.start('a'), prompt, { ...call, turn: prompt.turn }, turn, edit);
      const [{ afterKey }] = s.api.changes('a', s.api.files('a').files[0]);
      const prompts = (reader) =>
        s.api.why(reader, afterKey.receipt).causes.flatMap((cause) => cause.prompt ?? []);
      assert.deepEqual(prompts('a'), ['The words of the parent', 'The errand']);
      assert.deepEqual(prompts('kid'), ['The errand']);
    });

    it('Child removal cannot leave a dangling origin reference in a retained root receipt', async () => {
      await s.import(s.start('a'), s.subagent('a', 'a/kid'), s.start('below', spawnedBy('a/kid')));
      await s.import(s.edit('a/kid', 'x', null, '1\n'), s.edit('below', 'y', null, '1\n'));
      const before = origins('a').map(({ id, edge }) => [id, edge]);
      await s.api.delete('below');
      await s.api.delete('kid');
      assert.deepEqual(
        origins('a').map(({ id, edge }) => [id, edge]),
        before,
      );
      assert.deepEqual(danglingReferences(s.context.ledger), []);
    });

    it('Lineage is an explicit relation, not an inference from folders, timing, text or event parentage', async () => {
      const call = s.call('a', 'run', 'Bash', { command: 'agent --session b "Same words"' });
      await s.import(
        s.start('a'),
        call,
        s.start('b', { parentEventId: call.id }),
        s.prompt('b', 'Same words'),
      );
      assert.deepEqual(s.lineage(), ['a root, full', 'b root, full']);
    });

    it("A legacy session's first tracked change opens one partial epoch, at a recorded boundary", async () => {
      const outside = s.edit('a', 'x', '0', '1');
      outside.changes[0].agentCaused = false;
      await s.import(s.prompt('a', 'Go on'), outside);
      assert.partialDeepStrictEqual(s.session('a'), { mode: 'legacy', epochStart: null });
      await s.import(s.edit('a', 'x', '1', '2', { time: at(50) }));
      await s.import(
        s.start('a', { trigger: 'resume', time: at(60) }),
        s.edit('a', 'x', '2', '3', { time: at(70) }),
      );
      assert.partialDeepStrictEqual(s.session('a'), { mode: 'partial', epochStart: at(50) });
    });

    it('Once the epoch is open every later spawn is partial, and an earlier one stays apart', async () => {
      const delayed = s.start('delayed', spawnedBy('a'));
      await s.import(s.subagent('a', 'a/early'), s.edit('a', 'x', '1', '2'), s.subagent('a', 'a/late'));
      await s.import(delayed, s.start('below', spawnedBy('a/late')), s.start('apart', spawnedBy('a/early')));
      assert.deepEqual(s.lineage(), [
        'a root, partial',
        'apart session_spawn of early, root early, full',
        'below session_spawn of late, root a, partial',
        'delayed root, full, legacy parent a',
        'early root, full, legacy parent a',
        'late task_spawn of a, root a, partial',
      ]);
    });

    it("task_spawn and session_spawn are disjoint, also where a subagent's events repeat its session's edge", async () => {
      await s.import(s.start('a'), s.start('b', spawnedBy('a')), s.prompt('b/kid', 'Help', spawnedBy('a')));
      assert.deepEqual(s.lineage(), [
        'a root, full',
        'b session_spawn of a, root a, full',
        'kid task_spawn of b, root a, full',
      ]);
    });

    it('A fork has no lineage edge and always starts a distinct full root', async () => {
      const label = { extensions: { 'dev.agent-lineage.session': { forkedFrom: 'a' } } };
      await s.import(s.prompt('a', 'Go on'), { ...s.fork('b', 'a'), ...spawnedBy('a') });
      await s.import(s.prompt('b/kid', 'Help', label));
      await s.import(s.prompt('c', 'x', label), s.prompt('c', 'y', spawnedBy('b')), s.start('c'));
      assert.deepEqual(s.lineage(), [
        'a root, legacy',
        'b root, full, fork of a',
        'c root, full, fork of a',
        'kid task_spawn of b, root b, full',
      ]);
    });

    it('Default lineage queries return active descendants, and a deleted origin is never navigable', async () => {
      await s.import(
        s.start('a'),
        ['kept', 'hidden', 'gone'].flatMap((id) => s.subagent('a', `a/${id}`)),
      );
      await s.import(s.edit('a/gone', 'x', null, '1\n'));
      s.api.archive('hidden', true);
      await s.api.delete('gone');
      assert.deepEqual([listed('a'), s.api.lineage('a', true).length], [['a', 'kept'], 3]);
      const [{ id }] = origins('a');
      for (const query of ['session', 'lineage', 'files', 'filesWithin', 'turns', 'plans', 'deletionPlan'])
        assert.throws(() => s.api[query](id), /was deleted/, query);
    });
  });

  describe('on the command line', () => {
    it('prints each lineage field, with our ids and null for what is missing', async () => {
      await s.import(s.subagent('a', 'a/early', 'Early'), s.edit('a', 'x', '1', '2', { time: at(2.5) }));
      await s.import(s.subagent('a', 'a/late', 'Late'), s.fork('b', 'a'));
      const [a, early, late, b] = ['a', 'early', 'late', 'b'].map((name) => s.session(name).id);
      const none = { parent: null, edge: null, epochStart: null, legacyParent: null, forkedFrom: null };
      const row = (id, nativeId, title, facts) => ({
        ...{ id, nativeId, title, source: 'urn:example:agent', root: id, mode: 'full', archived: false },
        ...none,
        ...facts,
      });
      const partial = { root: a, mode: 'partial', epochStart: at(2.5) };
      const lineage = [
        row(a, 'a', 'Untitled session', partial),
        row(late, 'late', 'Late', { ...partial, parent: a, edge: 'task_spawn' }),
      ];
      const printed = (...args) =>
        cliJson(s.box, args).map((each) =>
          Object.fromEntries(Object.keys(lineage[0]).map((key) => [key, each[key]])),
        );
      assert.deepEqual(printed('lineage', late.slice(0, 6)), lineage);
      assert.deepEqual(printed('sessions'), [
        row(b, 'b', 'Untitled session', { forkedFrom: a }),
        ...lineage,
        row(early, 'early', 'Early', { legacyParent: a }),
      ]);
    });

    it('says why the lineage of an archived session leaves it out', async () => {
      await s.import(s.start('a'));
      s.api.archive('a', true);
      const { code, stdout, stderr } = runCli(s.box, ['lineage', 'a', '--json']);
      assert.deepEqual([code, JSON.parse(stdout)], [0, []]);
      assert.match(stderr, /is archived/);
    });
  });
});

function succeeds(read) {
  try {
    read();
    return true;
  } catch (error) {
    assert.match(error.message, /not, or no longer, part of|Neither this session/);
    return false;
  }
}
