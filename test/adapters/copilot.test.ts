import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { NONE, onPosix } from '../capture/workplace';
import { put } from '../hook/recording';
import { copilotStory } from './copilot-story';

async function started(files = {}) {
  const w = copilotStory(files);
  await w.start();
  return w;
}

const patchOf = (...lines) => ['*** Begin Patch', ...lines, '*** End Patch'].join('\n');

onPosix('Copilot: calls', () => {
  it('records an edit by a relative path with its bytes, in the turn of its prompt', async () => {
    const w = await started({ 'a.txt': 'one\r\n' });
    const edit = await w.open('a', 'Edit', { path: 'a.txt', old_str: 'one', new_str: 'two' });
    put(w.file('a.txt'), 'two\r\n');
    await edit.end();
    await w.say('a', 'Stop');
    await w.prompt('a', 'Again');
    await w.write('a', 'b.txt', 'b');
    await w.prompt('a', '<system_notification>A command ended.</system_notification>');
    await (await w.open('a', 'Bash', { command: 'ls' })).end();

    await w.expect([
      ['a.txt', 'one\r\n', 'two\r\n', 'exact'],
      ['b.txt', NONE, 'b', 'exact'],
    ]);
    assert.deepEqual(
      (await w.turns('a')).map(({ prompt, calls }) => [prompt, calls.map(({ tool }) => tool)]),
      [
        ['Begin', ['Edit']],
        ['Again', ['Write']],
        [null, ['Bash']],
      ],
    );
  });

  it('follows a patch through a move and a deletion, and keeps what a failing one wrote', async () => {
    const w = await started({ old: 'text\n', gone: 'x\n' });
    const moving = await w.open(
      'a',
      'Edit',
      patchOf('*** Update File: old', '*** Move to: new', '*** Delete File: gone'),
    );
    w.run('mv old new; rm gone');
    await moving.end();
    const failing = await w.open(
      'a',
      'Edit',
      patchOf('*** Add File: half', '+h', '*** Update File: missing'),
    );
    put(w.file('half'), 'h\n');
    await failing.fail();

    const { files, unknown } = await w.files();
    assert.deepEqual(
      [files.map(({ path, status, attribution }) => [path, status, attribution]), unknown],
      [
        [
          [w.file('gone'), 'deleted', 'exact'],
          [w.file('half'), 'added', 'observed'],
          [w.file('new'), 'renamed', 'exact'],
        ],
        [],
      ],
    );
  });

  it('counts each change of a batch once, whatever order its calls end in', async () => {
    const w = await started({ f: '1 2' });
    const batch = [
      await w.open('a', 'Edit', { path: 'f', old_str: '1', new_str: 'one' }),
      await w.open('a', 'Edit', { path: 'f', old_str: '2', new_str: 'two' }),
      await w.open('a', 'Bash', { command: 'printf x >> g' }),
      await w.open('a', 'Bash', { command: 'printf x >> g' }),
    ];
    w.run('printf "one two" > f; printf xx > g');
    for (const index of [2, 1, 3, 0]) await batch[index].end();
    await w.expect([
      ['f', '1 2', 'one two', 'exact'],
      ['g', NONE, 'xx'],
    ]);
  });

  it("pairs a batch's calls with their ends when a later hook has rewritten their arguments", async () => {
    const w = await started({ f: 'one', g: 'one' });
    const batch = [
      ['Edit', { path: 'f', new_str: 'asked' }, { path: 'f', new_str: 'two' }],
      ['Edit', { path: 'g', new_str: 'asked' }, { path: 'g', new_str: 'two' }],
      ['Bash', { command: 'make' }, { command: 'wrapped make' }],
    ];
    for (const [tool, asked] of batch) await w.open('a', tool, asked);
    for (const [tool_name, , tool_input] of batch) {
      put(w.file(tool_input.path ?? 'made'), 'two');
      await w.say('a', 'PostToolUse', { tool_name, tool_input, tool_result: { result_type: 'success' } });
    }
    put(w.file('mine'), 'person');
    await w.say('a', 'Stop');
    await w.expect([
      ['f', 'one', 'two', 'exact'],
      ['g', 'one', 'two', 'exact'],
      ['made', NONE, 'two'],
    ]);
  });

  it("does not give a rewritten command's end to a denied one of its batch", async () => {
    const w = await started({ f: 'one' });
    await w.open('a', 'Bash', { command: 'make' });
    (await w.open('a', 'Bash', { command: 'rm f' })).deny();
    put(w.file('made'), 'two');
    const rewritten = { tool_name: 'Bash', tool_input: { command: 'wrapped make' } };
    await w.say('a', 'PostToolUse', { ...rewritten, tool_result: { result_type: 'success' } });
    put(w.file('f'), 'person');
    await w.say('a', 'Stop');
    await w.expect([['made', NONE, 'two']]);
  });

  it('gives a denied call nothing, also when the same call is then allowed', async () => {
    const w = await started({ f: 'start' });
    const input = { command: 'printf agent > f' };
    (await w.open('a', 'Bash', input)).deny();
    put(w.file('f'), 'person');
    const retry = await w.open('a', 'Bash', input);
    w.run(input.command);
    await retry.end();
    await w.say('a', 'Stop');
    await w.expect([['f', 'person', 'agent']]);
  });

  it('takes a call for denied when its turn ends in order and the transcript is behind', async () => {
    const w = await started({ f: 'start' });
    await w.open('a', 'Edit', { path: 'f' }, { written: false });
    put(w.file('f'), 'person');
    await w.say('a', 'Stop');
    await w.expect([]);
  });

  it('does not take a denied call for an earlier twin that ran, when the transcript is behind', async () => {
    const w = await started({ f: 'start' });
    const input = { command: 'npm test' };
    const { toolCallId, end } = await w.open('a', 'Bash', input);
    w.row('a', 'tool.execution_complete', { toolCallId, success: true });
    await end();
    await w.open('a', 'Bash', input, { written: false });
    put(w.file('f'), 'person');
    await w.say('a', 'Stop');
    await w.expect([]);
  });

  it('does not take an interrupted call for an earlier twin that was refused, when the transcript is behind', async () => {
    const w = await started({ f: 'start' });
    const input = { command: 'printf agent > f' };
    const { toolCallId } = await w.open('a', 'Bash', input);
    w.row('a', 'permission.completed', { toolCallId, result: { kind: 'cancelled' } });
    await w.prompt('a');
    await w.open('a', 'Bash', input, { written: false });
    w.run(input.command);
    await w.prompt('a');
    await w.expect([['f', 'start', 'agent']]);
  });

  it('tells a cancelled dialog from an interrupted command, although neither ends its turn', async () => {
    const w = await started();
    const { toolCallId } = await w.open('a', 'Bash', { command: 'refused' });
    w.row('a', 'permission.completed', { toolCallId, result: { kind: 'cancelled' } });
    put(w.file('mine'), 'person');
    await w.prompt('a');
    const running = await w.open('a', 'Bash', { command: 'interrupted' });
    w.row('a', 'permission.completed', { toolCallId: running.toolCallId, result: { kind: 'approved' } });
    put(w.file('theirs'), 'agent');
    await w.say('a', 'SessionEnd', { reason: 'user_exit' });
    await w.expect([['theirs', NONE, 'agent']]);
  });

  it('observes an edit that ran and whose closing hook was lost', async () => {
    const w = await started({ f: 'start' });
    const { toolCallId } = await w.open('a', 'Edit', { path: 'f' });
    put(w.file('f'), 'agent');
    w.row('a', 'tool.execution_complete', { toolCallId, success: true });
    await w.say('a', 'Stop');
    await w.expect([['f', 'start', 'agent']]);
  });

  it('lists the call of a killed process as unknown, without waiting for a resume', async () => {
    const w = await started();
    const agent = spawn('sleep', ['600']);
    put(join(w.folder('a'), `inuse.${agent.pid}.lock`), '');
    await w.open('a', 'Bash', { command: 'work' });
    agent.kill();
    await once(agent, 'exit');
    assert.match((await w.unknown()).join(), /The agent ended/);
  });

  const startings = {
    async: '<command started in background with shellId: my id>',
    detached: '<command started in detached background with shellId: my id>',
    slow: 'so far\n<command with shellId: my id is still running after 30 seconds. Wait for it.>',
  };
  const endings = {
    async: (w) =>
      w.send({
        hook_event_name: 'Notification',
        sessionId: 'a',
        notification_type: 'shell_completed',
        message: 'Shell command "(shellId: 7)" (shellId: my id) has completed successfully.',
      }),
    detached: async (w) => (await w.open('a', 'stop_bash', {})).end('<command with id: my id stopped>'),
    slow: async (w) =>
      (await w.open('a', 'read_bash', {})).end('<shellId: my id completed with exit code 0>'),
  };
  for (const [kind, answer] of Object.entries(startings)) {
    it(`shares what others see change until the ${kind} command has ended`, async () => {
      const w = await started();
      await w.start('b');
      const other = async (name) => {
        const { end } = await w.open('b', 'Bash', { command: name });
        put(w.file(name), 'x');
        await end('<command started in background with shellId: 1>\n<shellId: 0 completed with exit code 0>');
      };
      await (await w.open('a', 'Bash', { command: 'serve' })).end(answer);
      await w.say('a', 'Stop');
      await other('during');
      await endings[kind](w);
      await other('later');

      await w.expect(
        [
          ['during', NONE, 'x', 'shared'],
          ['later', NONE, 'x'],
        ],
        'b',
      );
      assert.equal((await w.unknown()).length, 1);
    });
  }

  it('watches a tool that it does not know, and keeps arguments out of the store', async () => {
    const w = await started();
    const tool = await w.open('a', 'files-write', { text: 'ARGUMENT' });
    put(w.file('f'), 'x');
    await tool.end('ANSWER');
    await w.write('a', '.env', 'TOKEN=hunter2');
    assert.doesNotMatch(w.hooks.storeText(), /ARGUMENT|ANSWER|hunter2/);
    await w.expect([
      ['.env', NONE, '<excluded>', 'exact'],
      ['f', NONE, 'x'],
    ]);
  });

  it("reports a changed payload, but not the model's bad arguments", async () => {
    const w = await started();
    await (await w.open('a', 'Edit', { old_str: 'x' })).fail();
    await w.expect([]);
    await (await w.open('a', 'Edit', { file: 'f' })).end();
    await w.say('a', 'PreToolUse', { tool: 'Edit' });
    await w.send({ sessionId: 'a', toolName: 'edit' });
    assert.deepEqual(
      w.hooks.faults().map((fault) => fault.split('.')[0]),
      [
        'An edit succeeded and named no file',
        'The payload has no "tool_name"',
        'The payload has no "hook_event_name"',
      ],
    );
  });
});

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

onPosix('Copilot: to-dos', () => {
  async function run(w, who, query) {
    new Database(join(w.folder(who), 'session.db')).exec(query).close();
    await (await w.open(who, 'sql', { query })).end();
  }

  it("records what the statements did to the root's list", async () => {
    const w = await started();
    await run(w, 'a', 'CREATE TABLE notes (text)');
    await run(
      w,
      'a',
      `CREATE TABLE todos (id TEXT PRIMARY KEY, title TEXT, description TEXT, status TEXT DEFAULT 'pending');
      INSERT INTO todos (id, title) VALUES ('x', 'Test'), ('y', 'Ship')`,
    );
    await run(w, 'a/kid', "UPDATE todos SET status = 'done' WHERE title LIKE 'T%'");
    await run(w, 'a', "DELETE FROM todos WHERE status <> 'done'");
    assert.deepEqual(
      (await w.contextChanges('a')).map(({ task }) => [task.operation, task.change]),
      [
        ['create', { title: 'Test', status: 'pending' }],
        ['create', { title: 'Ship', status: 'pending' }],
        ['update', { status: 'done' }],
        ['remove', {}],
      ],
    );
  });

  it('says so when it cannot read the list', async () => {
    const w = await started();
    await run(w, 'a', 'CREATE TABLE todos (status TEXT, title TEXT)');
    await run(w, 'a', 'PRAGMA journal_mode = WAL');
    const [columns, kind] = w.hooks.faults();
    assert.match(columns, /other columns/);
    assert.match(kind, /of a kind that we do not know/);
  });
});
