import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { readOneMessage } from '../../../src/protocol/read-stream';
import { Receiver } from '../../../src/receivers/receiver';
import { validate } from '../../protocol/examples';
import { lines, Story } from '../story';

/** One event id, sent by each of `senders` with a file of its own. */
const views = (s: Story, senders: (string | undefined)[]) =>
  senders.map((who, index) => s.edit(who, `/work/${index}`, null, 'text\n', { id: 'same' }));

const brief = (problems) => problems.map(({ line, rule, pointer }) => `${line} ${rule} ${pointer}`);

describe('an event id that comes again', () => {
  const cases: [what: string, senders: (string | undefined)[], refused: string[]][] = [
    ['from another session', ['a', 'b'], ['2 reused-identity /session/id']],
    [
      'from a subagent of the same name in another session',
      ['a/x', 'b/x'],
      ['2 reused-identity /session/id'],
    ],
    ['from another subagent', ['a/x', 'a/y'], ['2 reused-identity /session/agent/id']],
    ['from the same subagent', ['a/x', 'a/x'], []],
    ['without its agent, and without its session', ['a/x', 'a', undefined, 'a/x'], []],
    ['with the session and the agent that it first left out', [undefined, 'a', 'a/x'], []],
    ['from another session after a poorer view', ['a', undefined, 'b'], ['3 reused-identity /session/id']],
    ['from two sessions after a view without one', [undefined, 'a', 'b'], ['3 reused-identity /session/id']],
    [
      'from two subagents after a view without one',
      ['a', 'a/x', 'a/y'],
      ['3 reused-identity /session/agent/id'],
    ],
  ];
  for (const [what, senders, refused] of cases) {
    it(`${what} is ${refused.length > 0 ? 'refused' : 'taken'} by validate and by an import`, async () => {
      const s = new Story();
      const events = views(s, senders);
      assert.deepEqual(brief(await validate(lines(events))), refused);
      assert.deepEqual(brief(await s.tryImport(events)), refused);
    });
  }

  it('adds nothing to the first session, and makes no second one', async () => {
    const s = new Story();
    const [first, second] = views(s, ['a', 'b']);
    await s.import(first);
    s.reopen();
    assert.match(
      (await s.tryImport(second))[0].message,
      /"same" already belongs to an event of another session/,
    );
    assert.deepEqual(s.files('a'), ['added /work/0 +1 -0 exact']);
    assert.equal(s.api.sessions().length, 1);
  });

  it('is refused also if the first was recorded in format 1', async () => {
    const s = new Story();
    const [first, second] = views(s, ['a/x', 'a/y']);
    await s.import(first);
    s.context.ledger.run('UPDATE events SET session_mark = NULL, agent_mark = NULL');
    assert.deepEqual(brief(await s.tryImport(second)), ['1 reused-identity /session/agent/id']);
  });

  it('is rejected when two receivers each took one of the two', async () => {
    const s = new Story();
    for (const event of views(s, ['a/x', 'a/y']))
      new Receiver(s.box.store).take([readOneMessage(Buffer.from(JSON.stringify(event)))]);
    assert.match((await s.api.sync()).warnings.join(), /1 live event was rejected/);
    assert.equal(s.api.rejected()[0].problems[0].rule, 'reused-identity');
    assert.deepEqual(readdirSync(s.box.store.inbox), []);
  });

  it("is taken from our own hook and from history when two of a session's agents report one call", async () => {
    const s = new Story();
    const calls = (id: string) => ['a/x', 'a/y', 'a'].map((who) => s.call(who, id, 'Edit', {}, { id }));
    await s.hook(calls('live'));
    s.history(calls('past'));
    assert.equal(s.context.ledger.number('SELECT count(*) FROM calls'), 2);
  });
});
