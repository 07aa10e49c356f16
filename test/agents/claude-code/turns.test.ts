import assert from 'node:assert/strict';
import { appendFileSync, globSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { Turns } from '../../../src/agents/claude-code/turns';
import { notesFolder } from '../../../src/store/notes';
import { shortHash } from '../../../src/text/short-hash';
import { chainsOf, promptsOf } from '../../ledger/query/told-causes';
import { put } from '../../recorder/recording';
import { storeFilesHolding } from '../../support/store-search';
import { playing } from '../support';

const notice = (task, call) =>
  `<task-notification>\n<task-id>${task}</task-id>\n${call ? `<tool-use-id>${call}</tool-use-id>\n` : ''}</task-notification>`;

/** Plays Claude Code's hooks and its transcripts together, in the order that the real one keeps. */
function claude() {
  const w = playing('claude-code');
  const main = w.hooks.transcript;
  const state = { promptId: 'p0', serial: 0, isConnected: true };
  const next = (kind) => `${kind}${++state.serial}`;

  function speaker(agent_id = undefined) {
    const file = agent_id ? join(main.replace('.jsonl', ''), 'subagents', `agent-${agent_id}.jsonl`) : main;
    const who = agent_id && { agent_id, agent_type: 'general-purpose' };
    const hook = async (event, fields = {}) =>
      state.isConnected && w.send(w.hooks.payload(event, { prompt_id: state.promptId, ...who, ...fields }));
    function row(type, members) {
      mkdirSync(dirname(file), { recursive: true });
      const common = { type, uuid: next('u'), timestamp: new Date().toISOString(), cwd: w.project };
      appendFileSync(file, `${JSON.stringify({ ...common, ...members })}\n`);
    }
    const user = (content, more = {}) =>
      row('user', { promptId: state.promptId, message: { content }, ...more });
    async function call(tool_name, tool_input, { result = {}, act = async () => {} } = {}) {
      const use = { tool_name, tool_input, tool_use_id: next('toolu_') };
      const id = use.tool_use_id;
      const isHooked = tool_name !== 'SendMessage';
      row('assistant', {
        message: { content: [{ type: 'tool_use', id, name: tool_name, input: tool_input }] },
      });
      if (isHooked) await hook('PreToolUse', use);
      await act();
      if (isHooked) await hook('PostToolUse', { ...use, tool_response: result });
      const content = [{ type: 'text', text: JSON.stringify(result) }];
      await hook('PostToolBatch', { tool_calls: [{ ...use, tool_response: content }] });
      user([{ type: 'tool_result', tool_use_id: id, content }], { toolUseResult: result });
      return id;
    }
    return {
      hook,
      row,
      user,
      call,
      write: (name) =>
        call(
          'Write',
          { file_path: w.file(name), content: name },
          {
            result: { type: 'create', content: name },
            act: async () => put(w.file(name), name),
          },
        ),
      async stop() {
        row('assistant', { message: { content: [], stop_reason: 'end_turn' } });
        await hook(agent_id ? 'SubagentStop' : 'Stop');
      },
      handOver: (prompt, kind = 'human', more = {}) =>
        row('attachment', { attachment: { type: 'queued_command', prompt, origin: { kind } }, ...more }),
      async spawn(agentId, prompt) {
        const child = speaker(agentId);
        const id = await call('Agent', { description: agentId, prompt }, { result: { agentId } });
        await child.hook('SubagentStart');
        child.user(prompt);
        return { ...child, spawnCall: id };
      },
      send: (id, message) =>
        call('SendMessage', { to: 'a name', message }, { result: { success: true, pin: { id } } }),
      async wake(message) {
        await hook('SubagentStart');
        const text = `The coordinator sent a message while you were working:\n${message}\n\nAddress this before completing your current task.`;
        user(text, { isMeta: true, origin: { kind: 'coordinator' } });
      },
    };
  }

  const root = speaker();
  return {
    w,
    state,
    ...root,
    start: () => root.hook('SessionStart', { source: 'startup', prompt_id: undefined }),
    async prompt(prompt) {
      state.promptId = next('p');
      await root.hook('UserPromptSubmit', { prompt });
      root.user(prompt);
    },
    type: (prompt) => root.hook('UserPromptSubmit', { prompt }),
    dequeue: (prompt) => ((state.promptId = next('p')), root.user(prompt)),
    importHistory: () => w.api.importPastSession(main),
    chains: async (session = 's1') => (await w.sync(), chainsOf(w.api, session)),
    prompts: (session = 's1') => promptsOf(w.api, session),
  };
}

describe("Claude Code's turns", () => {
  // Claude Code does not wait for the Interrupt hook before it goes on with a queued prompt.
  for (const moment of [
    'before the prompt',
    'before the call',
    'before the write',
    'after the write',
    'after the call',
  ])
    it(`stay apart if the hook for Esc runs ${moment} of the next one`, async () => {
      const c = claude();
      await c.start();
      await c.prompt('One');
      c.handOver('Steered');
      const cutShort = { tool_name: 'Bash', tool_input: { command: 'make' }, tool_use_id: 'toolu_cut' };
      c.row('assistant', { message: { content: [{ type: 'tool_use', id: 'toolu_cut', name: 'Bash' }] } });
      await c.hook('PreToolUse', cutShort);
      put(c.w.file('made'), 'made');
      await c.type('Queued');
      const { promptId } = c.state;
      const at = async (now) =>
        now === moment && c.hook('Interrupt', { reason: 'stop', prompt_id: promptId });

      await at('before the prompt');
      c.dequeue('Queued');
      await at('before the call');
      async function act() {
        await at('before the write');
        put(c.w.file('a'), 'a');
        await at('after the write');
      }
      await c.call('Write', { file_path: c.w.file('a'), content: 'a' }, { act, result: { type: 'create' } });
      await at('after the call');
      await c.write('b');
      await c.stop();

      assert.deepEqual(await c.chains(), {
        made: 'Steered > Bash',
        a: 'Queued > Write',
        b: 'Queued > Write',
      });
      const { ledger } = c.w.context;
      assert.deepEqual(
        ledger.all('SELECT attribution FROM receipts ORDER BY path').map(({ attribution }) => attribution),
        ['exact', 'exact', 'observed'],
      );
      assert.deepEqual(ledger.all('SELECT prompt, outcome FROM turns ORDER BY id').map(Object.values), [
        ['One', null],
        ['Steered', 'cancelled'],
        ['Queued', 'completed'],
      ]);
    });

  for (const way of ['live', 'live, with every hook run twice', 'imported', 'both live and imported']) {
    describe(way, () => {
      let c;
      beforeEach(async () => {
        c = claude();
        c.state.isConnected = way !== 'imported';
        if (way.endsWith('twice')) c.w.delivery.times = 2;
        if (way.startsWith('live')) await c.start();
      });
      async function chains() {
        if (way.endsWith('imported')) assert.deepEqual((await c.importHistory()).problems, []);
        return c.chains();
      }

      it('begin when the model gets a prompt that was typed meanwhile, and not for one that was taken back', async () => {
        await c.prompt('One');
        await c.type('Taken back');
        await c.type('Two');
        await c.write('a');
        c.handOver('Two');
        await c.write('b');
        await c.type('Three');
        await c.type('Four');
        await c.stop();
        c.dequeue('Three');
        c.dequeue('Four');
        await c.type('Five');
        await c.write('c');
        c.handOver([{ type: 'text', text: 'Five' }, { type: 'image' }]);
        await c.stop();
        assert.deepEqual(await chains(), { a: 'One > Write', b: 'Two > Write', c: 'Four > Write' });
        assert.deepEqual(c.prompts(), ['One', 'Two', 'Three', 'Four', 'Five']);
      });

      it('have no prompt where the model answers a command that the person ran with !', async () => {
        await c.prompt('One');
        await c.stop();
        c.dequeue('<bash-input>npm test</bash-input>');
        c.user('<bash-stdout>1 failing</bash-stdout>');
        await c.write('a');
        await c.stop();
        c.dequeue('<bash-input>not answered</bash-input>');
        await c.prompt('Three');
        await c.write('b');
        assert.deepEqual(await chains(), { a: 'Write', b: 'Three > Write' });
        assert.deepEqual(c.prompts(), ['One', null, 'Three']);
      });

      it('lead back from notifications, as far as these name the work of one prompt', async () => {
        await c.prompt('One');
        const ids = [];
        for (const name of ['v', 'w', 'x', 'y', 'z'])
          ids.push(await c.call('Agent', { description: name }, { result: { agentId: name } }));
        await c.stop();
        await c.prompt('Two');
        const late = await c.call('Agent', {}, { result: { agentId: 'late' } });
        await c.type(notice('v', ids[0]));
        c.handOver(notice('v', ids[0]), 'task-notification');
        await c.write('during');
        await c.stop();
        await c.prompt(notice('w'));
        await c.write('unnamed');
        await c.stop();
        await c.prompt(notice('x', ids[2]));
        await c.prompt(notice('y', ids[3]));
        await c.write('together');
        await c.stop();
        await c.prompt(notice('z', ids[4]));
        await c.prompt(notice('late', late));
        await c.write('mixed');
        await c.stop();
        assert.deepEqual(await chains(), {
          during: 'Two > Write',
          unnamed: 'One > Agent > <notification> > Write',
          together: 'One > <notification> > Write',
          mixed: '<notification> > Write',
        });
        assert.deepEqual(c.prompts(), ['One', 'Two', null]);
        assert.deepEqual(
          c.w.api.turns('s1').map(({ number, isContinuation }) => `${number}${isContinuation ? '+' : ''}`),
          ['1', '2', '1+', '1+', '3'],
        );
      });
    });
  }

  it("keep a subagent's work with what it was last told, also when it is told the same again", async () => {
    const c = claude();
    await c.start();
    await c.prompt('One');
    await c.type('Delegate');
    c.handOver('Delegate');
    const kid = await c.spawn('kid', 'Errand');
    await c.stop();
    await c.prompt('Two');
    await kid.write('a');
    await kid.stop();
    await c.send('kid', 'Go on');
    await kid.wake('Go on');
    await c.stop();
    await c.prompt('Three');
    await c.send('kid', 'Meanwhile');
    await kid.write('b');
    kid.handOver('Meanwhile', 'coordinator');
    await kid.write('c');
    await kid.stop();
    // The subagent may be at work before the sender's batch has ended.
    await kid.wake('Go on');
    await kid.write('d');
    await c.send('kid', 'Go on');
    assert.deepEqual(await c.chains(), {
      a: 'Delegate > Agent: Errand > Write',
      b: 'Two > SendMessage > Go on > Write',
      c: 'Three > SendMessage > Meanwhile > Write',
      d: 'Three > SendMessage > Go on > Write',
    });
    assert.deepEqual(c.prompts('kid'), ['Errand', 'Go on', 'Meanwhile', 'Go on']);
    assert.equal((await c.chains('kid')).b, 'Go on > Write');

    await kid.stop();
    const key = shortHash(JSON.stringify(['s1', 'kid', 'Go on']));
    assert.notDeepEqual(storeFilesHolding(c.w.store, key), []);
    await c.w.api.delete('kid');
    for (const words of ['Errand', 'Go on', 'Meanwhile', key])
      assert.deepEqual(storeFilesHolding(c.w.store, words), []);
  });

  it('name no prompt for a subagent that starts again for a reason that its transcript does not give', async () => {
    const c = claude();
    await c.start();
    await c.prompt('One');
    const kid = await c.spawn('kid', 'Errand');
    await kid.stop();
    await kid.hook('SubagentStart');
    await kid.write('a');
    assert.deepEqual(await c.chains(), { a: 'Write' });
  });

  it('lead from a subagent to a session that began before it was recorded', async () => {
    const c = claude();
    await c.prompt('One');
    const kid = await c.spawn('kid', 'Errand');
    await kid.write('a');
    assert.deepEqual(await c.chains('kid'), { a: 'One > Agent: Errand | Write' });
  });

  it('leave out the prompts that were typed while the agent was disconnected', async () => {
    const c = claude();
    await c.start();
    await c.prompt('One');
    await c.stop();
    c.state.isConnected = false;
    await c.prompt('Private');
    c.handOver('Private too');
    await c.stop();
    c.state.isConnected = true;
    await c.prompt('Two');
    await c.write('a');
    assert.deepEqual(await c.chains(), { a: 'Two > Write' });
    assert.deepEqual(c.prompts(), ['One', 'Two']);
    assert.deepEqual(storeFilesHolding(c.w.store, 'Private'), []);
  });

  for (const damage of [undefined, '', 'null', '{}', '{"turn":"t","promptId":"p","offset":"x"}']) {
    it(`are found again when the hook's notes are ${damage === undefined ? 'missing' : `"${damage}"`}`, async () => {
      const c = claude();
      function spoilNotes() {
        const notes = globSync('claude-turn-*', { cwd: notesFolder(c.w.store) });
        assert.notDeepEqual(notes, []);
        for (const path of notes.map((name) => join(notesFolder(c.w.store), name))) {
          if (damage === undefined) rmSync(path);
          else writeFileSync(path, damage);
        }
      }
      await c.start();
      await c.prompt('One');
      const kid = await c.spawn('kid', 'Errand');
      await c.stop();
      spoilNotes();
      await c.prompt('Two');
      await kid.write('a');
      await c.write('b');
      spoilNotes();
      await c.type('Three');
      await c.write('c');
      c.handOver('Three');
      await c.write('d');
      spoilNotes();
      await c.write('e');
      assert.deepEqual(await c.chains(), {
        a: 'One > Agent: Errand > Write',
        b: 'Two > Write',
        c: 'Two > Write',
        d: 'Three > Write',
        e: 'Three > Write',
      });
      assert.deepEqual(c.prompts(), ['One', 'Two', 'Three']);
      assert.deepEqual(c.prompts('kid'), ['Errand']);
    });
  }

  it('wait for a transcript that is written late', async () => {
    const c = claude();
    await c.prompt('One');
    await c.type('Two');
    const use = { tool_name: 'Write', tool_use_id: 'late', tool_input: { file_path: c.w.file('a') } };
    const started = c.hook('PreToolUse', use);
    setTimeout(() => (c.handOver('Two'), c.row('assistant', { message: { content: [{ id: 'late' }] } })), 20);
    await started;
    put(c.w.file('a'), 'a');
    await c.hook('PostToolUse', use);
    assert.deepEqual(await c.chains(), { a: 'Two > Write' });
  });

  it('do not keep every later call waiting for a prompt that was taken back', async () => {
    const c = claude();
    await c.prompt('One');
    await c.type('Taken back');
    for (const name of ['a', 'b', 'c']) await c.write(name);
    const speaker = { store: c.w.store, session: 's1', agent: undefined, transcript: c.w.hooks.transcript };
    const turns = new Turns({ ...speaker, promptId: c.state.promptId });
    assert.ok(turns.isRunning);
    // Any wait would let the event loop turn.
    const caughtUp = turns.catchUp('not written yet', Infinity).then(() => 'at once');
    assert.equal(await Promise.race([caughtUp, setImmediate('later')]), 'at once');
  });

  it("do not take the rows that a fork copied for the fork's prompts", async () => {
    const c = claude();
    await c.hook('UserPromptSubmit', { prompt: 'Own' });
    const copied = { timestamp: new Date(Date.now() - 60_000).toISOString() };
    c.user('Copied', { ...copied, promptId: 'old' });
    c.handOver('Copied too', 'human', copied);
    c.row('assistant', { ...copied, requestSessionId: 'origin', message: { content: [] } });
    c.user('Own');
    await c.write('a');
    await c.importHistory();
    assert.deepEqual(await c.chains(), { a: 'Own > Write' });
    assert.deepEqual(c.prompts(), ['Own']);
  });
});
