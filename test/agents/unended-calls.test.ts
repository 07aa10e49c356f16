/** Calls whose own end never comes: background commands that were stopped, and the calls of a killed editor. */
import assert from 'node:assert/strict';
import { readOpenCalls, updateCall } from '../../src/store/open-calls';
import { NONE, repository } from '../capture/workplace';
import { put } from '../recorder/recording';
import { playingCursor } from './cursor/play';
import { playingVsCode } from './vscode/play';

const running = (w) =>
  readOpenCalls(w.store)
    .map(({ backgroundName }) => backgroundName)
    .sort();

describe("Claude Code's background commands", () => {
  /** The root runs `b1` and `b2`, and its subagent `b3`. */
  async function serving() {
    const w = repository();
    for (const [who, backgroundTaskId] of [
      ['t', 'b1'],
      ['t', 'b2'],
      ['t/kid', 'b3'],
    ]) {
      const { end } = await w.begin(who, 'Bash', { command: 'serve', run_in_background: true });
      await end('PostToolUse', { tool_response: { backgroundTaskId } });
    }
    return w;
  }
  const shell = (id, status = 'running') => ({ id, type: 'shell', status });

  for (const [tool_name, tool_input, tool_response, isOver] of [
    ['TaskStop', { task_id: 'b1' }, '{"message":"Successfully stopped task: b1 (serve)"}', true],
    ['TaskStop', { task_id: 'b1' }, 'Task b1 is not running (status: completed)', true],
    ['TaskStop', { task_id: 'b1' }, 'Permission to use TaskStop has been denied.', false],
    ['KillShell', { shell_id: 'b1' }, { message: 'Successfully killed shell: b1' }, true],
    ['BashOutput', { bash_id: 'b1' }, '<status>completed</status>', true],
    ['TaskOutput', { task_id: 'b1' }, '<status>running</status><output><status>failed</status>', false],
  ]) {
    it(`${isOver ? 'end' : 'go on'} when ${tool_name} answers ${JSON.stringify(tool_response)}`, async () => {
      const w = await serving();
      const tool_calls = [{ tool_name, tool_input, tool_response, tool_use_id: 'stop' }];
      await w.hook('t/kid', 'PostToolBatch', { tool_calls });
      assert.deepEqual(running(w), isOver ? ['b2', 'b3'] : ['b1', 'b2', 'b3']);
    });
  }

  for (const [what, who, background_tasks, left] of [
    ['none', 't', [], []],
    ['some', 't', [shell('b2'), shell('b3', 'killed')], ['b2']],
    ['a subagent, which may start more', 't', [{ id: 'kid', type: 'subagent', status: 'running' }], ['b3']],
    ["none, at a subagent's stop", 't/kid', [], ['b1', 'b2']],
    ['nothing at all', 't', undefined, ['b1', 'b2', 'b3']],
    ['none, in another session', 'other', [], ['b1', 'b2', 'b3']],
  ]) {
    it(`follow a turn's end that lists ${what}`, async () => {
      const w = await serving();
      await w.hook(who, who.includes('/') ? 'SubagentStop' : 'Stop', { background_tasks });
      assert.deepEqual(running(w), left);
    });
  }

  it('end only with the last one if an earlier version opened them without their names', async () => {
    const w = await serving();
    for (const call of readOpenCalls(w.store)) updateCall(w.store, { ...call, backgroundName: undefined });
    await w.hook('t', 'Stop', { background_tasks: [shell('b2')] });
    assert.equal(running(w).length, 3);
    await w.hook('t', 'Stop', { background_tasks: [] });
    assert.deepEqual(running(w), []);
  });

  it('share nothing once they are over', async () => {
    const w = await serving();
    await w.hook('t', 'Stop', { background_tasks: [] });
    const { end } = await w.begin('a', 'Bash', { command: 'make' });
    put(w.file('f'), 'made');
    await end();
    await w.expect([['f', NONE, 'made']]);
  });
});

describe("VS Code's background commands", () => {
  it('end when their terminal is killed', async () => {
    const w = playingVsCode();
    await w.start();
    for (const id of ['1a-2b', '3c-4d']) {
      const { end } = await w.open('run_in_terminal', { command: 'serve', isBackground: true });
      await end(`Command is running in terminal with ID=${id}`);
    }
    await (await w.open('kill_terminal', { id: '1a-2b' })).end();
    assert.deepEqual(running(w), ['3c-4d']);
  });
});

describe('an edit that VS Code left open', () => {
  it('is no change at the next prompt if its file is as it was', async () => {
    const w = playingVsCode({ f: 'x' });
    await w.start();
    await w.replace('f');
    await w.say('UserPromptSubmit', { prompt: 'No' });
    await w.expect([]);
    assert.deepEqual(running(w), []);
  });
});

describe('an edit whose editor was killed before it saved', () => {
  async function expectUnknownAfter(w, prompt) {
    for (const call of readOpenCalls(w.store)) updateCall(w.store, { ...call, saveDue: Date.now() - 60_000 });
    put(w.file('f'), 'by anyone');
    await prompt();
    assert.deepEqual(await w.changes(), []);
    assert.match((await w.unknown()).join(), /^The agent ended before/);
  }

  it("is an unknown change at VS Code's next prompt", async () => {
    const w = playingVsCode({ f: 'x' });
    await w.start();
    await (await w.replace('f')).end();
    await expectUnknownAfter(w, () => w.say('UserPromptSubmit', { prompt: 'Again' }));
  });

  it("is an unknown change at Cursor's next prompt", async () => {
    const w = playingCursor({ f: 'x' });
    await w.start();
    await (await w.open('a', 'Write', { file_path: w.file('f') })).end();
    await expectUnknownAfter(w, () =>
      w.say('a', 'beforeSubmitPrompt', { prompt: 'Again', generation_id: 'g2' }),
    );
  });
});
