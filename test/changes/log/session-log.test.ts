import assert from 'node:assert/strict';
import { basename } from 'node:path';
import { DAY_MS } from '../../../src/model/time';
import { COMMIT } from '../../capture/workplace';
import { Story } from '../../ledger/story';
import { Checkout } from '../fate/checkout';

const inTurn = (id) => ({ turn: { id } });

/** Each turn as one line, such as `1 Fix it: $ls a.txt`. What belongs to no turn comes last. */
function told(api, session) {
  const { turns, outsideTurns } = api.log(session);
  const work = ({ commands, files }) => [
    ...commands.map(
      ({ tool, command, outcome }) => `$${command ?? tool}${outcome === 'ok' ? '' : `(${outcome})`}`,
    ),
    ...files.map(({ path, attribution }) => basename(path) + (attribution === 'shared' ? '(shared)' : '')),
  ];
  return [
    ...turns.map((turn) => [`${turn.number} ${turn.prompt}:`, ...work(turn)].join(' ')),
    ...(outsideTurns ? [['outside:', ...work(outsideTurns)].join(' ')] : []),
  ];
}

/** The second of two prompts starts a subagent, which starts another. */
async function delegated() {
  const s = new Story();
  await s.import(
    s.start('a'),
    s.prompt('a', 'First', inTurn('1')),
    s.edit('a', '/work/one', null, '1\n', inTurn('1')),
    s.prompt('a', 'Second', inTurn('2')),
  );
  const spawn = s.call('a', 'spawn', 'Agent', { prompt: 'Help' }, inTurn('2'));
  await s.import(
    spawn,
    s.prompt('a/x', 'Help', { ...inTurn('x1'), trigger: 'external', parentEventId: spawn.id }),
    s.result('a/x', 'c', 'Bash', { command: 'make' }, inTurn('x1')),
    s.edit('a/x', '/work/two', null, '2\n', inTurn('x1')),
    s.prompt('a', 'Thanks', inTurn('3')),
  );
  return s;
}

describe("a session's log", () => {
  it("numbers every prompt as a revert does, and gives each its subagents' work", async () => {
    const { api } = await delegated();
    assert.deepEqual(told(api, 'a'), ['1 First: one', '2 Second: $make two', '3 Thanks:']);
    assert.deepEqual(
      api.log('a').turns.map(({ number, prompt, time }) => [number, prompt, time]),
      api.numberedTurns('a').map(({ number, prompt, startedAt }) => [number, prompt, startedAt]),
    );
  });

  it("tells a subagent nothing of its ancestor's", async () => {
    const { api } = await delegated();
    assert.deepEqual(told(api, 'x'), ['1 Help: $make two']);
    assert.doesNotMatch(
      JSON.stringify(api.log('x')) + api.logAsMarkdown('x', '/home'),
      /First|Second|one\b"/,
    );
  });

  it("keeps a deleted subagent's files, and none of its words", async () => {
    const { api } = await delegated();
    await api.delete('x');
    assert.deepEqual(told(api, 'a'), ['1 First: one', '2 Second:', '3 Thanks:', 'outside: two']);
    const summary = api.logAsMarkdown('a', '/home');
    assert.match(summary, /2 files \+1 -0 \(1 not counted\)/);
    assert.match(summary, /`two` \(new, contents deleted, by a deleted session\)/);
    assert.match(summary, /The details of 1 call were erased/);
    assert.doesNotMatch(summary + JSON.stringify(api.log('a')), /Help|make/);
    assert.throws(() => api.log('x'), /deleted|No session/);
  });

  it('keeps work that has no turn, and a turn that has no prompt', async () => {
    const s = new Story();
    await s.import(
      s.start('a'),
      s.edit('a', '/work/one', null, '1\n', inTurn('1')),
      s.result('a', 'c', 'Bash', { command: 'ls' }),
      s.edit('a', '/work/two', null, '2\n'),
    );
    assert.deepEqual(told(s.api, 'a'), ['1 null: one', 'outside: $ls two']);
    assert.match(s.api.logAsMarkdown('a', '/home'), /Not tied to a prompt: 1 file \+1 -0, 1 command\./);
  });

  it('still lists the files once their contents have expired, with no line counts', async () => {
    const s = await delegated();
    s.now += 45 * DAY_MS;
    s.api.prune();
    assert.deepEqual(told(s.api, 'a'), ['1 First: one', '2 Second: $make two', '3 Thanks:']);
    const summary = s.api.logAsMarkdown('a', '/home');
    assert.match(summary, /3 prompts, 2 files\.[^]*`one` \(new, contents expired\)/);
    assert.doesNotMatch(summary, /\+\d/);
  });

  it('says that a session was imported', () => {
    const s = new Story();
    s.history(
      s.start('a'),
      s.prompt('a', 'Long ago', inTurn('1')),
      s.edit('a', '/work/f', 'a\n', 'b\n', inTurn('1')),
    );
    assert.deepEqual(told(s.api, 'a'), ['1 Long ago: f']);
    assert.match(s.api.logAsMarkdown('a', '/home'), /1 file \+1 -1[^]*imported from the agent's transcript/);
  });

  it('points to a subagent whose work is recorded separately', () => {
    const s = new Story();
    s.history(
      s.prompt('a', 'Long ago', inTurn('1')),
      s.subagent('a', 'a/x'),
      s.edit('a/x', '/work/f', null, 'b\n'),
    );
    const { files, separateSessions } = s.api.log('a');
    assert.deepEqual([files, separateSessions], [[], [s.session('x').id]]);
    assert.match(s.api.logAsMarkdown('a', '/home'), /started 1 session whose work is recorded separately/);
  });

  describe('as the hook recorded it', () => {
    async function prompted(...sessions) {
      const c = new Checkout();
      for (const session of sessions) await c.prompt(session, session, `Ask ${session}`);
      const begin = (who, command) => c.begin(who, 'Bash', { command }, { prompt_id: who });
      const shell = async (who, command, event?) => {
        const { end } = await begin(who, command);
        if (!event) c.run(command);
        await end(event);
      };
      return { c, begin, shell };
    }

    it('has failed, denied and unfinished commands, also those whose text is not kept', async () => {
      const { c, begin, shell } = await prompted('a');
      await shell('a', 'false', 'PostToolUseFailure');
      await shell('a', 'echo hidden > .env');
      const { call } = await begin('a', 'rm f');
      await c.hook('a', 'PostToolBatch', {
        prompt_id: 'a',
        tool_calls: [{ ...call, tool_response: 'Denied' }],
      });
      await begin('a', 'sleep 100');
      await c.sync();
      assert.deepEqual(told(c.api, 'a'), ['1 Ask a: $false(error) $Bash $Bash(denied) $Bash(null) .env']);
      const summary = c.api.logAsMarkdown('a', '/home');
      assert.deepEqual(summary.match(/(?<=^- `(false|Bash)` ).*/gm), [
        '(failed)',
        '(text not kept)',
        '(denied, text not kept)',
        '(no result, text not kept)',
      ]);
      assert.doesNotMatch(summary, /hidden/);
    });

    it('marks a shared change without naming the other session, and drops it once it is disowned', async () => {
      const { c, begin } = await prompted('a', 'b');
      const calls = [await begin('a', 'make'), await begin('b', 'make')];
      c.run('echo made > made');
      for (const { end } of calls) await end();
      await c.sync();
      assert.deepEqual(told(c.api, 'a'), ['1 Ask a: $make made(shared)']);
      const summary = c.api.logAsMarkdown('a', '/home');
      assert.match(summary, /`made` \+1 \(new, shared, uncommitted changes\)[^]*A shared change may/);
      assert.doesNotMatch(summary, /Ask b/);

      c.api.disown({ session: 'a', paths: [[c.file('made')]] });
      assert.deepEqual([told(c.api, 'a'), told(c.api, 'b')], [['1 Ask a: $make'], ['1 Ask b: $make made']]);
    });

    it("gives a turn the commit that it made, and the session the person's commit that replaced it", async () => {
      const { c, shell } = await prompted('a');
      await shell('a', `echo six >> f; ${COMMIT}`);
      const made = c.head();
      c.run('git commit -q --amend -m Reworded');
      await c.sync();
      const { turns, commits } = c.api.log('a');
      assert.deepEqual([turns[0].commits, commits], [[made], [c.head()]]);
    });

    it('names files relative to the repository, also in a worktree and from a subfolder', async () => {
      const c = new Checkout({ 'sub/f': 'one\n' });
      c.run('git worktree add -q ../side');
      await c.shell('a', 'mv f g', { cwd: c.file('sub') });
      await c.shell('a', `echo new > ${c.file('../side/h')}`, { cwd: c.file('../side') });
      await c.edit('a', '../notes/plan.md', 'plan\n');
      await c.sync();
      assert.deepEqual(c.api.logAsMarkdown('a', '/home').match(/^- .*/gm).sort(), [
        '- `echo new > h`',
        '- `h` +1 (new, uncommitted changes)',
        '- `mv f g`',
        '- `sub/f` → `sub/g` (uncommitted changes)',
        '- `…/plan.md` +1 (new, outside the repository)',
      ]);
    });
  });
});
