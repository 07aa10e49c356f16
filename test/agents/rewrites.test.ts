/** The user's own hooks rewrite an edited file after our hook has looked. */
import assert from 'node:assert/strict';
import { renameSync, rmSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fingerprintOf } from '../../src/capture/read-file';
import { beginFileOperation, reportFileOperation } from '../../src/recorder/person-file-operations';
import { keepEditedFile, listEditedFiles, readEditedFile } from '../../src/store/edited-files';
import { NONE, repository } from '../capture/workplace';
import { put } from '../recorder/recording';
import { storeFilesHolding } from '../support/store-search';
import { newSession } from './conformance/session';

const EDIT = ['f', 'old\n', 'call( x )\n', 'exact'];
const FORMATTED = 'call(x);\n';

describe("a rewrite by the user's own hooks", () => {
  // Claude Code's builders end each call with its batch, so its stories are told below.
  for (const name of ['codex', 'copilot', 'cursor', 'gemini', 'opencode', 'vscode']) {
    const NEXT_STEPS = {
      "the turn's end": (s) => s.stop(),
      'the next prompt': (s) => s.prompt('Again'),
      'a command': async (s) => (await s.command('make')).succeed(''),
      'another edit': async (s) => void (await s.edit('g', 'text')),
    };
    for (const [step, goOn] of Object.entries(NEXT_STEPS)) {
      it(`is the edit's, up to ${step}: ${name}`, async () => {
        const s = newSession(createRequire(__filename)(`./${name}/payloads`).agent);
        await s.launch('create', process.pid);
        await s.prompt('Go');
        const call = await s.edit('f', 'text');
        s.write('f', 'call( x )\n');
        await call.succeed('');
        s.write('f', FORMATTED);
        await goOn(s);
        s.write('f', 'by the person\n');
        await s.stop();
        assert.deepEqual(await s.changesOf('a'), [EDIT, ['f', 'call( x )\n', FORMATTED, 'observed']]);
        assert.equal(new Set((await s.w.receipts('a')).map(({ call }) => call)).size, 1);
      });
    }
  }

  describe('in Claude Code', () => {
    const REWRITE = ['f', 'call( x )\n', FORMATTED];

    it('is found if it came within the same tick of the disk’s clock, and kept the size', async () => {
      const w = repository({ f: 'old\n' });
      const { call, end } = await w.begin('a', 'Write', { file_path: w.file('f') });
      put(w.file('f'), 'one');
      await end();
      put(w.file('f'), 'two');
      // No test can hit one tick at will, so the record is given the times that it would then have.
      const file = readEditedFile(w.store, listEditedFiles(w.store)[0]);
      const fingerprint = fingerprintOf(statSync(w.file('f'), { bigint: true }));
      const changedAt = Date.parse(file.call.since);
      keepEditedFile(w.store, { ...file, changedAt, state: { ...file.state, fingerprint } });
      await w.hook('a', 'PostToolBatch', { tool_calls: [call] });
      await w.expect([
        ['f', 'old\n', 'one', 'exact'],
        ['f', 'one', 'two'],
      ]);
    });

    /** Our PostToolUse hook has run, and the batch has not ended. */
    async function edited(name = 'f', w = repository({ f: 'old\n' })) {
      const { call, end } = await w.begin('a', 'Write', { file_path: w.file(name) });
      put(w.file(name), 'call( x )\n');
      await end();
      const format = () => put(w.file(name), FORMATTED);
      return Object.assign(w, {
        format,
        endBatch: () => w.hook('a', 'PostToolBatch', { tool_calls: [call] }),
      });
    }

    it("is found at the batch's end, after which the file is anyone's", async () => {
      const w = await edited();
      await w.sync();
      w.format();
      await w.endBatch();
      put(w.file('f'), 'by the person\n');
      await w.hook('a', 'Stop');
      await w.expect([EDIT, REWRITE]);
      assert.deepEqual(listEditedFiles(w.store), []);
    });

    it('is found when the formatter replaces the file', async () => {
      const w = await edited();
      put(w.file('draft'), FORMATTED);
      renameSync(w.file('draft'), w.file('f'));
      await w.endBatch();
      await w.expect([EDIT, REWRITE]);
    });

    for (const who of ['a', 'b']) {
      for (const [what, write, attribution] of [
        ['edit', (w) => w.edit(who, 'f', 'next\n'), ['exact']],
        ['command', (w) => w.shell(who, 'sh -c "echo next" | dd of=f 2>/dev/null'), []],
      ]) {
        it(`comes before the next ${what} of session ${who}`, async () => {
          const w = await edited();
          w.format();
          await write(w);
          await w.endBatch();
          const next = ['f', FORMATTED, 'next\n', ...attribution];
          await w.expect(who === 'a' ? [EDIT, REWRITE, next] : [EDIT, REWRITE]);
          if (who === 'b') await w.expect([next], 'b');
        });

        it(`is not what the next ${what} of session ${who} writes`, async () => {
          const w = await edited();
          await write(w);
          await w.endBatch();
          const next = ['f', 'call( x )\n', 'next\n', ...attribution];
          await w.expect(who === 'a' ? [EDIT, next] : [EDIT]);
          if (who === 'b') await w.expect([next], 'b');
        });
      }
    }

    it("is not another session's edit that has not reported its end yet", async () => {
      const w = await edited();
      const { end } = await w.begin('b', 'Write', { file_path: w.file('f') });
      put(w.file('f'), 'next\n');
      await w.endBatch();
      await end();
      await w.expect([EDIT]);
      await w.expect([['f', 'call( x )\n', 'next\n', 'exact']], 'b');
    });

    it("is shared with another session's command that was running and may have written it", async () => {
      const w = await edited();
      const { end } = await w.begin('b', 'Bash', { command: 'make' });
      w.format();
      await w.endBatch();
      await end();
      await w.expect([EDIT, [...REWRITE, 'shared']]);
    });

    it("is still found after another session's command that left the file alone", async () => {
      const w = await edited();
      await w.shell('b', 'true');
      w.format();
      await w.endBatch();
      await w.expect([EDIT, REWRITE]);
    });

    for (const isFormatted of [true, false]) {
      it(`is not the person's save, ${isFormatted ? 'after' : 'without'} a formatter`, async () => {
        const w = await edited();
        if (isFormatted) w.format();
        w.save('f', 'by the person\n');
        await w.endBatch();
        await w.expect(isFormatted ? [EDIT, REWRITE] : [EDIT]);
      });
    }

    it('is not a file that the person moves over it in the editor', async () => {
      const w = await edited();
      put(w.file('mine'), 'by the person\n');
      const operation = beginFileOperation(w.store, [{ from: w.file('mine'), to: w.file('f') }], new Date());
      renameSync(w.file('mine'), w.file('f'));
      if (operation) reportFileOperation(w.store, operation, new Date());
      await w.endBatch();
      await w.expect([EDIT]);
    });

    it('is not a removal', async () => {
      const w = await edited();
      rmSync(w.file('f'));
      await w.endBatch();
      await w.expect([EDIT]);
    });

    it('is not a change that came more than 10 seconds after the edit', async () => {
      const w = await edited();
      const file = readEditedFile(w.store, listEditedFiles(w.store)[0]);
      keepEditedFile(w.store, { ...file, changedAt: file.changedAt - 10_001 });
      w.format();
      await w.endBatch();
      await w.expect([EDIT]);
    });

    it('is found however late the next step comes', async () => {
      const w = await edited();
      w.format();
      w.hooks.clock.now = () => new Date(Date.now() + 120_000);
      await w.endBatch();
      await w.expect([EDIT, REWRITE]);
    });

    it('keeps a secret out of the store', async () => {
      const w = await edited('.env');
      assert.deepEqual(storeFilesHolding(w.store, 'call( x )'), []);
      w.format();
      await w.endBatch();
      await w.expect([
        ['.env', NONE, '<excluded>', 'exact'],
        ['.env', '<excluded>', '<excluded>'],
      ]);
    });

    it('leaves no copy of the file when its session is deleted', async () => {
      const w = await edited();
      await w.sync();
      await w.api.delete('a');
      await w.sync();
      assert.deepEqual(storeFilesHolding(w.store, 'call( x )'), []);
    });
  });
});
