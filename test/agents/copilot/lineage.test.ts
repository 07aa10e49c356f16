import assert from 'node:assert/strict';
import { join } from 'node:path';
import { NONE } from '../../capture/workplace';
import { put } from '../../recorder/recording';
import { onPosix } from '../../support/skipping';
import { started } from './story';

onPosix('Copilot: lineage', () => {
  const delegate = (w, who, description) =>
    w.open(who, 'Agent', { description, prompt: `Do ${description}` });
  const announce = (w, who, { toolCallId }, agentDescription) =>
    w.row(who, 'subagent.started', { toolCallId, agentDescription });

  it('puts parallel and nested subagents under their parents and calls, also when the transcript is late', async () => {
    const w = await started();
    const [left, right] = [await delegate(w, 'a', 'Left'), await delegate(w, 'a', 'Right')];
    announce(w, 'a/r', right, 'Right');
    await w.startSubagent('a/r');
    await w.startSubagent('a/l');
    const inner = await delegate(w, 'a/l', 'Inner');
    await w.startSubagent('a/l/i');
    await w.write('a/l/i', 'f', 'x');
    assert.equal((await w.sessions()).i.parent, 'l');

    announce(w, 'a/l', left, 'Left');
    announce(w, 'a/l/i', inner, 'Inner');
    for (const call of [inner, left, right]) await call.end();
    await w.say('a', 'Stop');

    const all = await w.sessions();
    assert.deepEqual(
      Object.fromEntries(Object.entries(all).map(([id, { parent, title }]) => [id, [parent, title]])),
      { a: [null, 'Begin'], l: ['a', 'Left'], r: ['a', 'Right'], i: ['l', 'Inner'] },
    );
    const spawned = w.context.ledger.all(
      `SELECT native_agent, detail FROM sessions
       JOIN calls ON calls.session_id = spawner_id AND calls.native_id = spawn_call ORDER BY 1`,
    );
    assert.deepEqual(
      spawned.map(({ native_agent, detail }) => [native_agent, /Inner|Left|Right/.exec(detail)[0]]),
      [
        ['i', 'Inner'],
        ['l', 'Left'],
        ['r', 'Right'],
      ],
    );
    await w.expect([['f', NONE, 'x', 'exact']]);
  });

  it("leaves a background subagent's call open when the root's turn ends", async () => {
    const w = await started();
    await w.startSubagent('a/kid');
    const { end } = await w.open('a/kid', 'Write', { path: 'f' }, { written: false });
    await w.say('a', 'Stop');
    await w.prompt('a');
    put(w.file('f'), 'x');
    await end();
    await w.expect([['f', NONE, 'x', 'exact']]);
  });

  it('does not bring a deleted subagent back from the transcript', async () => {
    const w = await started();
    announce(w, 'a/kid', await delegate(w, 'a', 'Kid'), 'Kid');
    await w.startSubagent('a/kid');
    await w.sync();
    await w.api.delete('kid');
    await w.say('a', 'Stop');
    assert.deepEqual(Object.keys(await w.sessions()), ['a']);
  });

  it("finds the parent of a session that a shell started, also by a subagent's internal id", async () => {
    const w = await started();
    const startFrom = (id, marker) => w.start(id, 'Nested', 'new', { COPILOT_AGENT_SESSION_ID: marker });
    const own = await w.open('a', 'Bash', { command: 'copilot' });
    await startFrom('first', 'a');
    await own.end();
    await w.startSubagent('a/kid');
    w.row('a/kid', 'session.usage_record', { usage: { accounting: { sourceSessionId: 'hidden' } } });
    const kids = await w.open('a/kid', 'Bash', { command: 'copilot' });
    await startFrom('second', 'hidden');
    await startFrom('stranger', 'unheard-of');
    await kids.end();
    await startFrom('stale', 'hidden');

    const all = await w.sessions();
    assert.deepEqual(
      ['first', 'second', 'stranger', 'stale'].map((id) => all[id].parent),
      ['a', 'kid', null, null],
    );
  });

  it('takes an unknown resumed session for a fork only on the word of its transcript', async () => {
    const w = await started();
    const fork = (id, message) => w.row(id, 'session.info', { infoType: 'fork', message });
    fork('fresh', 'Forked from "A \\" (old) as " (a) as "B" (fresh).');
    fork('used', 'Forked from "A" (a) as "C" (used).');
    w.row('used', 'user.message', { content: 'Before we were connected' });
    fork('origin', 'Forked this session into "D" (d).');
    fork('copy', 'Forked from "A" (a) as "B" (fresh).');
    for (const id of ['a', 'fresh', 'used', 'origin', 'copy', 'old']) await w.start(id, 'More', 'resume');

    const all = Object.entries(await w.sessions());
    assert.deepEqual(Object.fromEntries(all.map(([id, { mode, forkedFrom }]) => [id, [mode, forkedFrom]])), {
      a: ['full', null],
      fresh: ['full', 'a'],
      used: ['legacy', 'a'],
      origin: ['legacy', null],
      copy: ['legacy', null],
      old: ['legacy', null],
    });
  });

  it("does not share a fork's work with a call that was denied in its origin", async () => {
    const w = await started();
    (await w.open('a', 'Bash', { command: 'refused' })).deny();
    w.row('b', 'session.info', { infoType: 'fork', message: 'Forked from "A" (a) as "B" (b).' });
    await w.start('b', 'Another way', 'resume');
    const { end } = await w.open('b', 'Bash', { command: 'work' });
    put(w.file('f'), 'x');
    await end();
    await w.expect([['f', NONE, 'x']], 'b');
    await w.expect([]);
  });

  it('reads the name however it is written', async () => {
    const w = await started();
    const names = {
      'Plain name': 'Plain name',
      "'It''s: quoted'": "It's: quoted",
      '"Tab\\tand \\"quotes\\""': 'Tab and "quotes"',
      '|-\r\n  Two\r\n\r\n  lines': 'Two lines',
    };
    for (const [written, title] of Object.entries(names)) {
      put(join(w.folder('a'), 'workspace.yaml'), `id: a\nname: ${written}\nuser_named: false\n`);
      await w.prompt('a');
      assert.equal((await w.sessions()).a.title, title);
    }
  });

  it('does not take the first prompt for a name that the agent gave', async () => {
    const w = await started();
    put(join(w.folder('a'), 'workspace.yaml'), 'name: Begin\nuser_named: false\n');
    await w.say('a', 'Stop');
    await w.sync();
    assert.deepEqual(w.context.ledger.column('SELECT title_source FROM sessions'), ['prompt']);
  });
});
