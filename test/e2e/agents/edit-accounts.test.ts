// Real agents whose files change between our hook and their own write, and again after it.
import assert from 'node:assert/strict';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listOpenCalls } from '../../../src/store/open-calls';
import { runCli } from '../../support/cli';
import { turnRecorderOff } from '../../support/recorder';
import { call, claudeDriver, edit, runClaude } from './support/claude';
import { codexDriver } from './support/codex';
import { copilotDriver } from './support/copilot';
import { geminiDriver } from './support/gemini';
import { opencodeDriver } from './support/opencode';
import { connected, recorded } from './support/shared-scenario';

/** Runs a command after each run of our hook whose payload matches its pattern, as a slower hook of the user's would. */
function afterOurHook(box, commands: Record<string, string>) {
  const launcher = join(box.store.bin, 'hook');
  renameSync(launcher, `${launcher}-itself`);
  const cases = Object.entries(commands).map(([pattern, command]) => `${pattern}) ${command};;`);
  const script = [
    '#!/bin/sh',
    'payload=$(cat)',
    `printf %s "$payload" | sh '${launcher}-itself' "$@"`,
    `cd '${box.project}'`,
    `case "$payload" in ${cases.join(' ')} esac`,
  ];
  writeFileSync(launcher, script.join('\n'), { mode: 0o700 });
}

const FILE = 'one\r\ntwo\r\nthree\r\n';

// Claude Code refuses to edit a file that has changed since it read it, so here it does not read.
const claude = { ...claudeDriver, edit: (path, from, to) => [edit(path, from, to)] };

describe('the edit of a real agent', () => {
  for (const driver of [claude, codexDriver, copilotDriver, geminiDriver, opencodeDriver]) {
    it(`leaves what was written before it, and owns what a hook rewrites after it: ${driver.name}`, async () => {
      const box = await connected([driver], { 'f.txt': FILE });
      // OpenCode's edits wait only at a dialog, which a run without a terminal cannot show.
      const waits = driver !== opencodeDriver;
      // Its plugin would talk to a recorder itself, and never start the launcher that is wrapped here.
      if (driver === opencodeDriver) turnRecorderOff(box.store);
      afterOurHook(box, {
        '*\\"PreToolUse\\"*AGENT*|*\\"BeforeTool\\"*AGENT*': "printf 'PERSON\\r\\n' >> f.txt",
        '*\\"PostToolUse\\"*AGENT*|*\\"AfterTool\\"*AGENT*|*\\"tool.after\\"*AGENT*':
          'sed -i s/AGENT/FORMATTED/ f.txt',
      });
      const script = { Work: driver.edit(join(box.project, 'f.txt'), 'two', 'AGENT') };
      const { sessionId } = await driver.run(box, { prompt: 'Work', script });

      const found = waits ? `${FILE}PERSON\r\n` : FILE;
      assert.deepEqual(recorded(box, sessionId), {
        'f.txt': ['observed', 'root', found, found.replace('two', 'FORMATTED')],
      });
      assert.equal(runCli(box, ['revert', '--yes', sessionId]).code, 0);
      assert.equal(readFileSync(join(box.project, 'f.txt'), 'utf8'), found);
    });
  }
});

describe('the real Claude Code', () => {
  it('gives an account that fits the disk, of every kind of edit', async () => {
    const cell = { cell_type: 'code', id: 'c1', metadata: {}, source: ['x = 1'], outputs: [] };
    const files = {
      'removed.txt': FILE,
      'all.txt': '\uFEFF\ta $1\r\nb\n\ta $1',
      'quotes.txt': 'say \u201Chi\u201D\n',
      'written.txt': FILE,
      'empty.txt': '',
      'n.ipynb': JSON.stringify({ cells: [cell], metadata: {}, nbformat: 4, nbformat_minor: 5 }),
    };
    const box = await connected([claudeDriver], files);
    const path = (name) => join(box.project, name);
    const steps = [
      ...Object.keys(files).map((name) => call('Read', { file_path: path(name) })),
      edit(path('removed.txt'), 'two', ''),
      call('Edit', {
        file_path: path('all.txt'),
        old_string: 'a $1',
        new_string: '$& x  \ny',
        replace_all: true,
      }),
      edit(path('quotes.txt'), 'say "hi"', 'say "bye"'),
      edit(path('made.txt'), '', 'new\n'),
      call('Write', { file_path: path('written.txt'), content: 'new  \n' }),
      call('Write', { file_path: path('empty.txt'), content: 'new\r\n' }),
      call('NotebookEdit', { notebook_path: path('n.ipynb'), cell_id: 'c1', new_source: 'x = 2' }),
    ];
    const { sessionId } = await runClaude(box, { prompt: 'Work', script: { Work: steps } });
    const expected = Object.entries({ ...files, 'made.txt': null }).map(([name, before]) => [
      name,
      ['exact', 'root', before, readFileSync(path(name), 'utf8')],
    ]);
    assert.deepEqual(recorded(box, sessionId), Object.fromEntries(expected));
  });

  it("keeps a background command open past a turn's end, and closes it when it is stopped", async () => {
    const box = await connected([claudeDriver], {});
    const open = [];
    const command = 'until [ -s ../open-at-stop ]; do sleep 0.1; done';
    const counting = (reply) => (conversation) => (
      open.push(listOpenCalls(box.store).length),
      reply(conversation)
    );
    const idIn = (conversation) => /ID: (\w+)/.exec(conversation.map(({ text }) => text).join('\n'))[1];
    const script = {
      Work: [
        call('Bash', { command, run_in_background: true }),
        call('Bash', { command, run_in_background: true }),
        counting((conversation) => call('TaskStop', { task_id: idIn(conversation) })),
        counting(() => 'Done.'),
      ],
    };
    afterOurHook(box, { '*\\"Stop\\"*': `ls '${box.store.calls}' | grep -c 'call$' >> ../open-at-stop` });
    await runClaude(box, { prompt: 'Work', script, args: ['--allowedTools', 'Bash,TaskStop'] });
    assert.deepEqual([...open, parseInt(readFileSync(join(box.dir, 'open-at-stop'), 'utf8'))], [2, 1, 1]);
  });
});
