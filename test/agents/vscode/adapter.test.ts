import assert from 'node:assert/strict';
import { rmSync, utimesSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { runHook } from '../../../src/hook/run';
import { beginSave, reportSave } from '../../../src/recorder/person-saves';
import { NONE } from '../../capture/workplace';
import { ofType, put } from '../../recorder/recording';
import { family, promptsWithChanges, sessionsOf } from '../lineage';
import { playingVsCode } from './play';

const inAMinute = () => new Date(Date.now() + 60_000);

describe('VS Code’s own agent', () => {
  it('records each edit tool', async () => {
    const w = playingVsCode({ a: '1\r\n', b: '1', c: '1', d: '1' });
    async function call(tool, input, effect) {
      const { end } = await w.open(tool, input);
      effect();
      await end();
    }
    await w.start();
    await call('insert_edit_into_file', { filePath: pathToFileURL(w.file('a')).href }, () =>
      w.save('a', '2\r\n'),
    );
    const replacements = ['b', 'c'].map((name) => ({ filePath: w.file(name), newString: 'ARGUMENT' }));
    await call('multi_replace_string_in_file', { replacements }, () =>
      ['b', 'c'].map((name) => w.save(name, '2')),
    );
    const input = `*** Begin Patch\n*** Update File: ${w.file('d')}\n*** Move to: ${w.file('e')}\n-1\n+2\n*** End Patch`;
    await call('apply_patch', { input }, () => [rmSync(w.file('d')), w.save('e', '2')]);
    await w.say('Stop');
    assert.doesNotMatch(w.hooks.storeText(), /ARGUMENT/);
    await w.expect([
      ['a', '1\r\n', '2\r\n', 'exact'],
      ['b', '1', '2', 'exact'],
      ['c', '1', '2', 'exact'],
      ['d', '1', NONE, 'exact'],
      ['e', NONE, '2', 'exact'],
    ]);
  });

  describe('when an edit ends before it is on the disk', () => {
    async function ended() {
      const w = playingVsCode({ a: '1' });
      await (await w.replace('a')).end();
      return w;
    }

    it('finds it at the next hook when no editor reports saves', async () => {
      const w = await ended();
      put(w.file('a'), '2');
      await w.open('read_file', {});
      await w.expect([['a', '1', '2', 'exact']]);
    });

    it('is an unknown change if the turn ends before the save', async () => {
      const w = await ended();
      await w.say('Stop');
      put(w.file('a'), '2');
      assert.deepEqual(await w.changes(), []);
      assert.match((await w.unknown()).join(), /before the edit was saved/);
    });

    it('does not take its save for that of the next edit', async () => {
      const w = await ended();
      const second = await w.replace('a');
      w.save('a', '2');
      w.save('a', '3');
      await second.end();
      await w.say('Stop');
      await w.expect([
        ['a', '1', '2', 'exact'],
        ['a', '2', '3', 'exact'],
      ]);
    });

    // The first save may have held both edits, and then the second is the person's.
    for (const secondEnds of ['before', 'after']) {
      it(`only observes a further late save, when the next edit ends ${secondEnds} the first`, async () => {
        const w = await ended();
        const second = await w.replace('a');
        if (secondEnds === 'before') await second.end();
        w.save('a', '2');
        if (secondEnds === 'after') await second.end();
        w.save('a', '3');
        await w.say('Stop');
        await w.expect([
          ['a', '1', '2', 'exact'],
          ['a', '2', '3'],
        ]);
      });
    }

    it('keeps a key secret from the next edit, although its save cut off the header', async () => {
      const w = playingVsCode({ a: '-----BEGIN EC PRIVATE KEY-----\nKEY-BYTES\n' });
      await (await w.replace('a')).end();
      const second = await w.replace('a');
      put(w.file('a'), 'KEY-BYTES\n');
      await second.end();
      put(w.file('a'), 'KEY-BYTES\nmore\n');
      await w.say('Stop');
      await w.expect([
        ['a', '<excluded>', '<excluded>', 'exact'],
        ['a', '<excluded>', '<excluded>'],
      ]);
    });

    it('waits until a new file has been filled', async () => {
      const w = playingVsCode();
      const { end } = await w.open('create_file', { filePath: w.file('new') });
      put(w.file('new'), '');
      await end();
      w.save('new', 'text');
      await w.expect([['new', NONE, 'text', 'exact']]);
    });

    it('does not take a much later save for an edit that changed nothing', async () => {
      const w = await ended();
      const save = beginSave(w.store, w.file('a'), inAMinute());
      put(w.file('a'), 'mine');
      reportSave(w.store, save, inAMinute());
      await w.say('Stop');
      await w.expect([]);
    });

    for (const [when, time, attribution] of [
      ['in time', () => new Date(), ['exact']],
      ['late', inAMinute, []],
    ]) {
      it(`judges a change found much later by its file’s time: ${when}`, async () => {
        const w = await ended();
        put(w.file('a'), '2');
        utimesSync(w.file('a'), time(), time());
        const readPayload = async () => Buffer.from(JSON.stringify(w.payload('Stop')));
        await runHook({ store: w.store, args: ['copilot'], env: {}, now: inAMinute, readPayload });
        await w.expect([['a', '1', '2', ...attribution]]);
      });
    }
  });

  it('counts each line once when an edit’s end overlaps the next edit', async () => {
    const w = playingVsCode({ a: '1' });
    const first = await w.replace('a');
    w.save('a', '2');
    const second = await w.replace('a');
    w.save('a', '3');
    await first.end();
    await second.end();
    await w.expect([['a', '1', '3', 'exact']]);
  });

  it('watches the whole project during a patch that it cannot read', async () => {
    const w = playingVsCode({ a: '1' });
    await w.start();
    const { end } = await w.open('apply_patch', { input: '--- a\n+++ a\n' });
    put(w.file('a'), '22');
    await end();
    await w.expect([['a', '1', '22']]);
  });

  it('turns the to-do list into tasks', async () => {
    const w = playingVsCode();
    for (const status of ['not-started', 'completed'])
      await (await w.open('manage_todo_list', { todoList: [{ id: 1, title: 'Test', status }] })).end();
    await (await w.open('manage_todo_list', { operation: 'read' })).end();
    assert.deepEqual(
      ofType(w.hooks.take(), 'task.change.after').map(({ task }) => task.change),
      [{ title: 'Test', status: 'not-started' }, { status: 'completed' }],
    );
    assert.deepEqual(w.hooks.faults(), []);
  });

  it('titles parallel subagents, and leaves their calls and the turn with the chat', async () => {
    const w = playingVsCode({ a: '1' });
    await w.start();
    const spawns = [];
    for (const name of ['One', 'Two'])
      spawns.push(await w.open('runSubagent', { description: name, prompt: `Do ${name}` }));
    const agent = ({ id }) => ({ agent_id: id, agent_type: 'default', transcript_path: undefined });
    await w.say('SubagentStart', agent(spawns[1]));
    await w.say('UserPromptSubmit', { prompt: 'Do Two', transcript_path: undefined });
    const edit = await w.replace('a');
    await w.say('SubagentStart', agent(spawns[0]));
    await w.say('UserPromptSubmit', { prompt: 'Do One' });
    await w.say('SubagentStop', agent(spawns[0]));
    w.save('a', '2');
    await edit.end();
    await w.say('SubagentStop', agent(spawns[1]));
    for (const { end } of spawns) await end();
    assert.deepEqual(await family(w), [
      ['a', 'Fix it', 'full'],
      ['toolu_1', 'One', 'full', 'task_spawn', 'a'],
      ['toolu_2', 'Two', 'full', 'task_spawn', 'a'],
    ]);
    await w.expect([['a', '1', '2', 'exact']]);
    assert.deepEqual(promptsWithChanges(w), ['Fix it']);
  });

  it('gives a subagent its changes if it reports under a session id of its own', async () => {
    const w = playingVsCode({ a: '1' });
    await w.start();
    const spawn = await w.open('runSubagent', { description: 'One', prompt: 'Do it' });
    const own = { session_id: 'b', transcript_path: undefined };
    await w.say('SubagentStart', { ...own, agent_id: spawn.id });
    await w.say('UserPromptSubmit', { ...own, prompt: 'Do it' });
    await (await w.replace('a', own)).end();
    w.save('a', '2');
    await w.say('SubagentStop', { ...own, agent_id: spawn.id });
    await spawn.end();
    assert.deepEqual((await family(w)).slice(1), [['b', 'One', 'full', 'task_spawn', 'a']]);
    await w.expect([['a', '1', '2', 'exact']], 'b');
    assert.deepEqual(promptsWithChanges(w), ['Fix it']);
  });

  it('guesses no fork: a repeated id is the same chat, and a new one without a start is legacy', async () => {
    const w = playingVsCode();
    await w.start();
    await w.say('UserPromptSubmit', { prompt: 'In a fork' });
    await w.say('UserPromptSubmit', { prompt: 'In another', session_id: 'b' });
    assert.deepEqual(await family(w), [
      ['a', 'Fix it', 'full'],
      ['b', 'In another', 'legacy'],
    ]);
  });

  it('reads the spelling of its documentation too', async () => {
    const w = playingVsCode();
    await w.send({
      timestamp: new Date().toISOString(),
      sessionId: 'a',
      hookEventName: 'SessionStart',
      source: 'new',
    });
    assert.deepEqual(
      (await sessionsOf(w)).map(({ source }) => source),
      ['urn:microsoft:vscode'],
    );
  });
});
