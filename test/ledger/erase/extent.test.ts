import assert from 'node:assert/strict';
import { runCli } from '../../support/cli';
import { storeFilesHolding } from '../../support/store-search';
import { inTerminal, withTerminal } from '../../support/terminal';
import { danglingReferences } from '../contract/integrity';
import { at, spawnedBy, Story } from '../story';

describe('the question before a deletion', () => {
  let s: Story;
  beforeEach(() => (s = new Story()));
  const said = (session, options = {}) => s.api.deletionPlan(session, options).consequences.join('\n');
  const left = () =>
    s.api
      .sessions()
      .map(({ nativeId }) => nativeId)
      .sort();

  it("counts a subagent's prompt once, whether its call holds it, its turn, or both", async () => {
    const [call, turn] = s.subagent('a', 'a/silent', 'Only in the call');
    await s.import(s.start('a'), s.prompt('a', 'Go'), call, { ...turn, items: [] });
    await s.import(s.subagent('a', 'a/both'), s.prompt('a/unlinked', 'Only in the turn'));
    for (const name of ['silent', 'both', 'unlinked']) assert.match(said(name), /session: 1 prompt,/, name);
    assert.match(said('a'), /this session and 3 subagents that it started: 4 prompts,/);
  });

  it('names what still runs', async () => {
    await s.import(s.start('a'), s.subagent('a', 'a/kid', 'Errand'));
    assert.doesNotMatch(said('a'), /still/);
    await s.import(s.prompt('a/kid', 'More', { time: at(3599) }));
    assert.match(said('a'), /^"Errand" is still running\. Deleting does not stop the agent/m);
    assert.match(s.api.deletionPlan('a').risks.join(), /still running/);
  });

  it('says that a session which was imported in mid-work may go on', () => {
    s.history(s.prompt('a', 'Just now'), s.start('a', { trigger: 'resume', time: at(3599) }));
    assert.match(said('a'), /"Just now" may still be open/);
    s.now += 3_600_000;
    assert.doesNotMatch(said('a'), /still/);
  });

  describe('of a session whose subagents are roots of their own', () => {
    beforeEach(async () => {
      s.history(
        s.prompt('a', 'Past work'),
        s.prompt('a/kid', 'Private errand'),
        s.prompt('a/nested', 'Private detail', spawnedBy('a/kid', 'task_spawn')),
      );
      await s.import(s.fork('fork', 'a'), s.start('other'), s.prompt('other/own', 'Unrelated'));
    });
    const cli = (...args) => runCli(s.box, ['delete', ...args]);

    it('offers them too, with all that they started', async () => {
      await s.import(s.start('run', spawnedBy('a')), s.subagent('run', 'run/deep'));
      s.api.pin('kid', true);
      assert.match(said('a'), /^This erases this session: 1 prompt,/);
      assert.match(said('a'), /It also started 3 subagents and 1 other session: "Private errand", /);
      assert.match(said('a'), /Deleting them too erases 3 prompts, .*although "Private errand" is pinned/);
      assert.match(
        said('a', { recursive: true }),
        /3 subagents and 1 other session that it started: 4 prompts/,
      );
      assert.doesNotMatch(said('a', { recursive: true }), /also started/);

      await s.api.delete('a', { recursive: true });
      assert.deepEqual(left(), ['fork', 'other', 'own']);
      assert.deepEqual(storeFilesHolding(s.box.store, 'Private'), []);
      assert.deepEqual(danglingReferences(s.context.ledger), []);
    });

    it('takes only what is below a subagent', async () => {
      await s.api.delete('kid', { recursive: true });
      assert.deepEqual(left(), ['a', 'fork', 'other', 'own']);
    });

    it('finds a nested one whose parent was deleted before', async () => {
      await s.api.delete('kid');
      await s.api.delete('a', { recursive: true });
      assert.deepEqual(left(), ['fork', 'other', 'own']);
    });

    it('keeps them on the command line, and says how to reach them', () => {
      const refused = cli('a');
      assert.deepEqual([refused.code, left().length], [1, 6]);
      assert.match(refused.stderr, /To delete the 2 subagents too, add --recursive/);
      const { code, stdout, stderr } = cli('--yes', 'a');
      assert.deepEqual([code, stdout, left().length], [0, 'Deleted "Past work".\n', 5]);
      assert.match(stderr, new RegExp(`Kept 2 subagents.*\n  ${s.session('kid').id}  Private errand\n`));
      assert.deepEqual(storeFilesHolding(s.box.store, 'Past work'), []);
    });

    it('takes them with --recursive', () => {
      assert.equal(cli('--yes', '--recursive', 'a').stdout, 'Deleted "Past work" with 2 subagents.\n');
      assert.deepEqual(left(), ['fork', 'other', 'own']);
    });

    withTerminal('on a terminal', () => {
      for (const [answer, remaining] of Object.entries({ n: 6, y: 5, all: 3 })) {
        it(`leaves ${remaining} sessions after the answer "${answer}"`, () => {
          const place = { project: s.box.project, hooks: { childEnv: s.box.env } };
          assert.match(inTerminal(place, 'delete a', `${answer}\n`).stdout, /"Past work"\? \[y\/N\/all\]/);
          assert.equal(left().length, remaining);
        });
      }
    });
  });

  it('is followed by no hash, when a view asks for what was deleted', async () => {
    await s.import(s.start('a'), s.subagent('a', 'a/kid'));
    for (const { id } of [s.session('kid'), s.session('a')]) {
      await s.api.delete(id);
      assert.throws(() => s.api.session(id), /^Refusal: That session was deleted/);
    }
  });
});
