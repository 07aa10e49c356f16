import assert from 'node:assert/strict';
import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { NONE } from '../../capture/workplace';
import { put } from '../../recorder/recording';
import { storeFilesHolding } from '../../support/store-search';
import { family, sessionsOf } from '../lineage';
import { withProcess } from '../support';
import { playingCline } from './play';

async function turnsOf(w, session = 'a') {
  await w.sync();
  return w.api
    .turns(session)
    .map(({ prompt, outcome, calls }) => [prompt, outcome, ...calls.map((call) => call.outcome)]);
}

const messagesFile = (w) => join(w.data, 'sessions', 'a', 'a.messages.json');

async function started(files = {}, record = {}) {
  const w = playingCline(files);
  const lead = w.session('a', record);
  await lead.ask('Begin')();
  return { w, lead };
}

describe("Cline's CLI", () => {
  describe('hooks that it does not wait for', () => {
    it('make a full session when the start arrives after the end', async () => {
      const w = playingCline();
      const lead = w.session();
      const start = lead.ask('Begin');
      await lead.write('f', 'new');
      await lead.finish()();
      await start();
      assert.deepEqual(await turnsOf(w), [['Begin', 'completed', 'ok']]);
      assert.deepEqual(
        (await sessionsOf(w)).map(({ mode, state }) => [mode, state]),
        [['full', 'idle']],
      );
    });

    for (const [name, prompts] of [
      ['its only turn', ['Begin']],
      ['a later turn', ['Begin', 'Again']],
    ]) {
      it(`show the session as closed when the end of ${name} arrives after Cline has exited`, async () => {
        const w = playingCline();
        let end;
        await withProcess('cline', async (pid) => {
          const lead = w.session('a', { pid });
          for (const prompt of prompts) {
            await end?.();
            await lead.ask(prompt)();
            end = lead.finish();
          }
          await w.sync();
          assert.match(w.api.resumption('a').why, /is still open/);
        });
        await end();
        await w.sync();
        assert.equal(w.api.resumption('a').kind, 'ready');
      });
    }

    it("leave the next turn's call open when an end arrives during it", async () => {
      const { w, lead } = await started();
      await lead.write('f', 'new');
      const end = lead.finish();
      await lead.ask('Again')();
      const close = await lead.begin('editor', { path: 'g', new_text: 'g' });
      await end();
      put(w.file('g'), 'g');
      await close();
      await w.expect([
        ['f', NONE, 'new', 'exact'],
        ['g', NONE, 'g', 'exact'],
      ]);
      assert.deepEqual(await turnsOf(w), [
        ['Begin', 'completed', 'ok'],
        ['Again', null, 'ok'],
      ]);
    });

    it('give a turn without calls its prompt and its outcome', async () => {
      const { w, lead } = await started();
      await lead.finish()();
      await lead.ask('<mode_notice>The user switched.</mode_notice>\nStop <b>it</b>')();
      await lead.finish('agent_abort')();
      await lead.ask('Fail')();
      await lead.finish('agent_error')();
      assert.deepEqual(await turnsOf(w), [
        ['Begin', 'completed'],
        ['Stop <b>it</b>', 'cancelled'],
        ['Fail', 'failed'],
      ]);
    });

    for (const [hook, outcome] of Object.entries({ agent_abort: 'cancelled', agent_error: 'failed' })) {
      it(`wait for the prompt of a ${outcome} run, which is saved after the hook has started`, async () => {
        const { w, lead } = await started();
        await lead.finish()();
        utimesSync(messagesFile(w), 1, 1);
        await lead.ask('Stop')();
        await Promise.all([lead.later(hook)(), setTimeout(100).then(lead.save)]);
        assert.deepEqual(await turnsOf(w), [
          ['Begin', 'completed'],
          ['Stop', outcome],
        ]);
      });
    }

    it('wait for a file that Cline is just rewriting', async () => {
      const { w, lead } = await started();
      const end = lead.finish();
      put(messagesFile(w), '');
      await Promise.all([end(), setTimeout(100).then(lead.save)]);
      assert.deepEqual(await turnsOf(w), [['Begin', 'completed']]);
    });
  });

  it('begins a turn at a prompt that is sent in the middle of a run', async () => {
    const { w, lead } = await started();
    await lead.write('f', 'new');
    lead.steer('Rather this');
    await lead.write('g', 'new');
    assert.deepEqual(await turnsOf(w), [
      ['Begin', null, 'ok'],
      ['Rather this', null, 'ok'],
    ]);
  });

  it('has the text of a command in each form that Cline accepts', async () => {
    const { w, lead } = await started();
    const forms = [
      [{ commands: ['make', { command: 'touch', args: ['a b'] }] }, "make\ntouch 'a b'"],
      [{ commands: { command: 'make all' } }, 'make all'],
      [{ command: 'rm', args: ['-r', 'old'] }, 'rm -r old'],
      [{ command: 'make && ls' }, 'make && ls'],
      [{ command: 'rm', args: '["new"]' }, 'rm new'],
      [{ cmd: 'make' }, 'make'],
      [['make', 'ls'], 'make\nls'],
      ['ls', 'ls'],
    ];
    for (const [input] of forms) await (await lead.begin('run_commands', input))();
    await w.expect([]);
    assert.deepEqual(
      w.api.turns('a')[0].calls.map(({ command }) => command),
      forms.map(([, text]) => text),
    );
  });

  describe('edits', () => {
    it('of one file in one reply each have their own "before", also an insertion', async () => {
      const { w, lead } = await started({ f: 'one\r\n}\r\n' });
      const steps = [
        [{ old_text: 'one', new_text: '1' }, '1\r\n}\r\n'],
        [{ insert_line: 2, new_text: '}' }, '1\r\n}\r\n}\r\n'],
      ] as const;
      const ends = [];
      for (const [input] of steps) ends.push(await lead.begin('editor', { path: 'f', ...input }));
      for (const [index, [, text]] of steps.entries()) {
        put(w.file('f'), text);
        await ends[index]();
      }
      await w.expect([
        ['f', 'one\r\n}\r\n', '1\r\n}\r\n', 'exact'],
        ['f', '1\r\n}\r\n', '1\r\n}\r\n}\r\n', 'exact'],
      ]);
    });

    it("that fail inside a success do not own the person's change", async () => {
      const { w, lead } = await started({ f: 'one\n' });
      const end = await lead.begin('editor', { path: 'f', old_text: 'one', new_text: 'two' });
      put(w.file('f'), 'mine\n');
      await end({ output: { error: 'Editor operation failed: No replacement performed.', success: false } });
      await w.expect([]);
      assert.deepEqual(await turnsOf(w), [['Begin', null, 'error']]);
    });

    it('by a patch may come as bare text', async () => {
      const { w, lead } = await started();
      const end = await lead.begin('apply_patch', '*** Begin Patch\n*** Add File: f\n+new\n*** End Patch');
      put(w.file('f'), 'new\n');
      await end();
      await w.expect([['f', NONE, 'new\n', 'exact']]);
    });
  });

  describe('lineage', () => {
    it('has nested subagents and a teammate, which a late start does not revive', async () => {
      const { w, lead } = await started();
      await lead.begin('team_run_task', { agentId: 'tester', task: 'Test' });
      const mate = w.agentOf('a', 'mate', { file: 'tester__x1y2z3' });
      const kid = w.agentOf('a', 'mates-kid', { file: 'kid', parent_agent_id: 'mate' });
      const starts = [mate.later('agent_start'), kid.later('agent_start')];
      await mate.write('f', 'mate');
      await kid.write('g', 'kid');
      for (const step of [kid.finish(), mate.finish(), ...starts]) await step();
      assert.deepEqual(
        (await family(w)).map(([id, , , ...edge]) => [id, ...edge]),
        [['a'], ['mate', 'task_spawn', 'a'], ['mates-kid', 'task_spawn', 'mate']],
      );
      const [root, ...children] = await sessionsOf(w);
      assert.deepEqual(
        [root.state, children[0].title, ...children.map(({ state }) => state)],
        ['running', 'tester', 'ended', 'ended'],
      );
    });

    for (const [name, ...files] of [
      ['tester', 'tester___bcdef'],
      ['tester', 'tester__ab__ef'],
      ['tester', 'teamtask__tester__abcd__'],
      ['tester', 'tester__abcdef', 'tester___-____'],
      ['the__tester_', 'the__tester___abcdef'],
    ])
      it(`names a teammate whatever the random end of its file is: ${files.join(', ')}`, async () => {
        const { w, lead } = await started();
        await lead.begin('team_run_task', { agentId: name, task: 'Test' });
        for (const file of files) w.agentOf('a', 'mate', { file }).save();
        await w.agentOf('a', 'mate', { file: files[0] }).write('f', 'mate');
        assert.equal((await sessionsOf(w))[1].title, name);
      });

    it("does not take the session's own file for a teammate's", async () => {
      const w = playingCline();
      const lead = w.session('1__abcdef');
      await lead.ask('Begin')();
      await lead.begin('team_run_task', { agentId: 'tester', task: 'Test' });
      await w.agentOf('1__abcdef', 'mate', { file: 'tester__x1y2z3' }).write('f', 'mate');
      assert.equal((await sessionsOf(w))[1].title, 'tester');
    });

    it("does not end the root's turn for a teammate that made no call", async () => {
      const { w, lead } = await started();
      await lead.begin('team_run_task', { agentId: 'tester', task: 'Test' });
      await w.agentOf('a', 'mate', { file: 'tester__x1y2z3' }).finish()();
      assert.deepEqual((await turnsOf(w))[0].slice(0, 2), ['Begin', null]);
    });

    it('takes the new agent of a resume for the root, also beside a teammate', async () => {
      const { w, lead } = await started();
      await lead.finish()();
      w.agentOf('a', 'mate', { file: 'tester__x1y2z3' }).save();
      const resumed = w.agentOf('a', 'resumed', { messages: lead.messages });
      await resumed.ask('Again')();
      await resumed.write('f', 'new');
      assert.deepEqual(await family(w), [['a', 'Begin', 'full']]);
      assert.deepEqual(await turnsOf(w), [
        ['Begin', 'completed'],
        ['Again', null, 'ok'],
      ]);
    });

    it('does not take a session that began unseen for new, nor list its old prompt', async () => {
      const w = playingCline();
      const lead = w.session();
      lead.ask('Long ago');
      lead.finish();
      await lead.ask('Again')();
      await lead.write('f', 'new');
      assert.deepEqual(await family(w), [['a', 'Again', 'partial']]);
    });

    it('has a fork as a full root with its origin, and without the copied prompt', async () => {
      const { w, lead } = await started();
      await lead.finish()();
      const metadata = {
        title: 'Begin (fork)',
        fork: { forkedFromSessionId: 'a', forkedAt: new Date().toISOString() },
      };
      const fork = w.session('b', { metadata }, [...lead.messages]);
      fork.save();
      await fork.ask('Otherwise')();
      await fork.write('f', 'new');
      const [origin, forked] = await sessionsOf(w);
      assert.deepEqual([forked.mode, forked.forkedFrom, forked.title], ['full', origin.id, 'Otherwise']);
    });

    for (const [where, daemon, edge] of [
      ['its own process', 1, 'session_spawn'],
      ['the daemon', process.pid, null],
    ]) {
      it(`believes the variables of another agent's shell only outside the daemon: in ${where}`, async () => {
        const w = playingCline();
        await w.send(
          { hook_event_name: 'SessionStart', session_id: 'b', source: 'startup', cwd: w.project },
          { as: 'claude-code' },
        );
        await w.begin('b', 'Bash', { command: 'cline' });
        put(join(w.data, 'locks', 'hub', 'production.json'), JSON.stringify({ pid: daemon }));
        await w.session('a', { pid: process.pid }).ask('Begin')({ CLAUDE_CODE_SESSION_ID: 'b' });
        assert.equal((await sessionsOf(w))[0].edge, edge);
      });
    }
  });

  it('has a name as the title, and keeps no prompt once the session is deleted', async () => {
    const { w, lead } = await started({}, { metadata: { title: 'Begin' } });
    await lead.finish()();
    w.record('a', { metadata: { title: 'Parser' } });
    await lead.ask('HUSHED-WORD')();
    await lead.finish()();
    assert.deepEqual(await family(w), [['a', 'Parser', 'full']]);
    await w.api.delete('a');
    assert.deepEqual(storeFilesHolding(w.store, 'HUSHED-WORD'), []);
  });

  it("records the calls when the session's files are not to be found", async () => {
    const w = playingCline();
    Object.assign(w.agentEnv, { CLINE_DATA_DIR: join(w.data, 'elsewhere') });
    const lead = w.session();
    await lead.ask('Begin')();
    await lead.write('f', 'new');
    await lead.finish()();
    await w.expect([['f', NONE, 'new', 'exact']]);
  });
});
