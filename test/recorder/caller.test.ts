/** A run of the hook acts for its caller, also inside a process that outlives it and runs elsewhere. */
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { runHook } from '../../src/hook/run';
import { sweepSnapshots } from '../../src/recorder/sweep-snapshots';
import { timeOfWrite } from '../../src/recorder/write-time';
import { readNote, writeNote } from '../../src/store/notes';
import { listOpenCalls, readOpenCalls, updateCall } from '../../src/store/open-calls';
import { resumeSteps } from '../../src/store/resident/journal';
import { NONE, Workplace } from '../capture/workplace';
import { requested, runInterrupted, runUntil } from './interrupt';
import { captureOf, ofType, put, recording } from './recording';

const START_MISSED = 'The start of this call was not recorded, so what it changed is not known.';

const writesIn = (folder) => (_, args) => args.some((each) => String(each).startsWith(folder));

async function started() {
  const w = new Workplace({ f: 'old' });
  await w.hook('a', 'UserPromptSubmit', { prompt: 'Go' });
  /** The next run of the hook is left to `run`. */
  const next = (run) =>
    (w.hooks.runner.runHook = (invocation) => {
      w.hooks.runner.runHook = runHook;
      return run(invocation);
    });
  /** The next run is killed at its first write in `folder`. Its request stays open until `close` is called. */
  function killNext(folder) {
    const request = { close() {} };
    next(async (invocation) => {
      const { attempt, close } = requested(invocation);
      assert.ok(await runUntil(attempt, writesIn(folder)));
      request.close = close;
    });
    return request;
  }
  return Object.assign(w, { next, killNext });
}

describe("a hook's caller", () => {
  it('holds a claim until its request is gone, although its process lives on', async () => {
    const w = await started();
    const { end } = await w.begin('a', 'Write', { file_path: w.file('f') });
    put(w.file('f'), 'new');
    const request = w.killNext(w.store.inbox);
    await end();
    await w.hook('a', 'Stop');
    await w.expect([]);
    request.close();
    await w.hook('a', 'Stop');
    await w.expect([['f', 'old', 'new']]);
  });

  it('has relative paths start at its folder', async () => {
    const w = await started();
    w.hooks.caller.folder = dirname(w.project);
    w.hooks.env.CLAUDE_PROJECT_DIR = basename(w.project);
    w.hooks.env.CLAUDE_ENV_FILE = 'variables';
    put(
      join(dirname(w.project), 'b.jsonl'),
      '{"type":"custom-title","customTitle":"Named","sessionId":"b"}\n',
    );
    const fields = { session_id: 'b', cwd: basename(w.project), transcript_path: 'b.jsonl' };
    await w.hook('a', 'SessionStart', { ...fields, source: 'startup' });
    const { end } = await w.begin('a', 'Write', { file_path: 'f' }, fields);
    put(w.file('f'), 'new');
    await end();
    await w.expect([['f', 'old', 'new', 'exact']], 'b');
    assert.equal(w.api.session('b').title, 'Named');
    assert.match(readFileSync(join(dirname(w.project), 'variables'), 'utf8'), /=b\n$/);
  });

  describe('that stops waiting', () => {
    for (const [tool, changes, unknown] of [
      ['Write', [['f', '<not-captured>', 'new', 'exact']], []],
      ['Bash', [], [START_MISSED]],
    ]) {
      it(`at any moment of a start has no late "before" used: ${tool}`, async () => {
        let missed = 0;
        for (let isMissed = true; isMissed; missed++) {
          const w = await started();
          let asked = 0;
          // The agent goes on right after the last time that it is found waiting.
          function isAwaited() {
            if (asked++ < missed) return true;
            put(w.file('f'), 'half');
            return false;
          }
          // A clock that stands still keeps the number of questions the same in every run.
          const now = new Date();
          w.next((invocation) => runHook({ ...invocation, isAwaited, now: () => now }));
          const { end } = await w.begin('a', tool, { file_path: w.file('f'), command: 'make' });
          // The last question comes when the "before" has been read and kept.
          isMissed = !readOpenCalls(w.store)[0]?.watch;
          put(w.file('f'), 'new');
          await end();
          if (isMissed) assert.deepEqual([await w.changes(), await w.unknown()], [changes, unknown]);
          else assert.deepEqual((await w.changes())[0].slice(0, 3), ['f', 'old', 'new']);
          assert.deepEqual(listOpenCalls(w.store), []);
        }
        assert.ok(missed > 2);
      });
    }

    it('has no file read at the end of a call', async () => {
      const w = await started();
      const { end } = await w.begin('a', 'Write', { file_path: w.file('f') });
      put(w.file('f'), 'by anyone');
      w.next((invocation) => runHook({ ...invocation, isAwaited: () => false }));
      await end();
      await w.expect([['f', 'old', '<not-captured>', 'exact']]);
    });
  });

  describe('whose start broke off', () => {
    async function stuck() {
      const w = await started();
      const request = w.killNext(w.store.snapshots);
      const { call, end } = await w.begin('a', 'Bash', { command: 'make' });
      function snapshotsAfterSweep(now = Date.now()) {
        sweepSnapshots(w.store, now, 0);
        return readdirSync(w.store.snapshots).length;
      }
      return { w, request, call, end, snapshotsAfterSweep };
    }

    it('holds up the clean-up of snapshots only while it waits', async () => {
      const { request, snapshotsAfterSweep } = await stuck();
      assert.equal(snapshotsAfterSweep(), 1);
      request.close();
      assert.equal(snapshotsAfterSweep(), 0);
    });

    it('holds it up for ten minutes if a released hook left the record', async () => {
      const { w, snapshotsAfterSweep } = await stuck();
      updateCall(w.store, { ...readOpenCalls(w.store)[0], holder: undefined });
      assert.deepEqual([snapshotsAfterSweep(), snapshotsAfterSweep(Date.now() + 11 * 60_000)], [1, 0]);
    });

    it('does not block another hook for the same start', async () => {
      const { w, request, call, end } = await stuck();
      request.close();
      await w.hook('a', 'PreToolUse', call);
      put(w.file('made'), 'new');
      await end();
      await w.expect([['made', NONE, 'new']]);
    });
  });
});

describe('a second attempt at a request', () => {
  /** Runs `check` for a kill at each write, until there is none left. `send` is killed there, and once more. */
  async function atEveryWrite(check) {
    let fatal = 0;
    for (let wasKilled = true; wasKilled;) {
      wasKilled = false;
      fatal++;
      await check(async (invocation) => {
        wasKilled = (await runInterrupted(invocation, fatal, 1 + (fatal % 4))) || wasKilled;
      });
    }
    assert.ok(fatal > 3);
  }
  const distinct = (events) => [...new Map(events.map((event) => [event.id, event])).values()];

  it('doubles no event that the agent gives no id', () =>
    atEveryWrite(async (interrupted) => {
      const r = recording();
      r.runner.runHook = interrupted;
      const send = (name, fields) =>
        r.raw(JSON.stringify(r.payload(name, { prompt_id: undefined, ...fields })));
      await send('SessionStart', { source: 'resume' });
      await send('CwdChanged', { old_cwd: r.project, new_cwd: r.home });
      const todos = [{ content: 'Test', status: 'pending' }];
      const gemini = r.payload('AfterTool', {
        tool_name: 'write_todos',
        tool_input: { todos: todos.map(({ content, status }) => ({ description: content, status })) },
        tool_response: {},
      });
      await r.run(['gemini'], r.env, Buffer.from(JSON.stringify(gemini)));
      assert.deepEqual(
        distinct(r.take()).map(({ type }) => type),
        ['session.start', 'workspace.change.after', 'task.change.after'],
      );
    }));

  it('sets an unknown program’s edit apart once', () =>
    atEveryWrite(async (interrupted) => {
      const r = recording();
      await r.hook('PreToolUse', r.write('f'));
      r.runner.runHook = interrupted;
      const send = (hookEventName) =>
        r.raw(JSON.stringify({ hookEventName, toolName: 'edit', toolInput: { path: r.file('f') } }));
      await send('pre_tool_use');
      put(r.file('f'), 'new');
      await send('post_tool_use');
      const saves = ofType(distinct(r.take()), 'file.changed').map((event) => captureOf(event).change);
      assert.deepEqual(
        saves.map(({ claim, before }) => [claim, before.kind]),
        [['person', 'absent']],
      );
    }));

  it('leaves a note that another hook has changed since, and nothing of a closed request', () => {
    const { store, caller } = recording();
    const { attempt, close } = requested({ store, caller });
    const ours = { ...store, caller: attempt.caller };
    for (const name of ['kept', 'undone']) writeNote(store, name, 'first');
    for (const name of ['kept', 'undone', 'new']) writeNote(ours, name, 'ours');
    writeNote(store, 'kept', 'theirs');
    resumeSteps(ours);
    const notes = ['kept', 'undone', 'new'].map((name) => readNote(store, name));
    assert.deepEqual(notes, ['theirs', 'first', undefined]);
    close();
    writeNote(ours, 'late', 'ours');
    assert.deepEqual(readdirSync(store.resident), []);
  });
});

describe('a write right after a hook', () => {
  it('is dated at that hook, although the disk’s clock lags', () => {
    const path = recording().file('f');
    writeFileSync(path, '');
    const since = new Date(statSync(path).ctimeMs + 10);
    while (Date.now() <= since.getTime() + 5);
    const written = timeOfWrite(path, since.toISOString(), new Date(Date.now() - 5));
    assert.deepEqual(written, since);
  });
});
