import assert from 'node:assert/strict';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { cliJson, runCli } from '../../../support/cli';
import { sandbox } from '../../../support/sandbox';
import { storeFilesHolding } from '../../../support/store-search';
import { call, claudeDriver, edit, read, runClaude, subagent, write } from '../support/claude';
import { sharedScenario } from '../support/shared-scenario';

describe('the real Claude Code', () => {
  let box;
  const path = (name) => join(box.project, name);
  const files = (session) =>
    cliJson(box, ['files', session]).files.map(
      (file) => `${file.status} ${basename(file.path)} ${file.attribution}`,
    );
  const shown = (session, name, side) => runCli(box, ['show', session, name, side]).bytes;

  beforeEach(() => {
    box = sandbox();
    assert.equal(runCli(box, ['connect', 'claude-code']).code, 0);
  });

  sharedScenario(claudeDriver);

  it('has its edits recorded with the bytes on disk, and a secret without them', async () => {
    const wide = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');
    const cell = { cell_type: 'code', id: 'c1', metadata: {}, source: ['x = 1'], outputs: [] };
    const notebook = JSON.stringify({ cells: [cell], metadata: {}, nbformat: 4, nbformat_minor: 5 });
    writeFileSync(path('wide.txt'), wide('one\r\n'));
    writeFileSync(path('n.ipynb'), notebook);
    const script = {
      Begin: [
        [read(path('wide.txt')), read(path('n.ipynb'))],
        edit(path('wide.txt'), 'one', 'two'),
        call('NotebookEdit', { notebook_path: path('n.ipynb'), cell_id: 'c1', new_source: 'x = 2' }),
        write(path('.env'), 'TOKEN=swordfish\n'),
      ],
    };
    const { sessionId } = await runClaude(box, { prompt: 'Begin', script });

    assert.deepEqual(storeFilesHolding(box.store, 'swordfish'), []);
    assert.deepEqual(files(sessionId), [
      'added .env exact',
      'modified n.ipynb exact',
      'modified wide.txt exact',
    ]);
    assert.deepEqual(storeFilesHolding(box.store, 'swordfish'), []);
    assert.deepEqual(shown(sessionId, 'wide.txt', '--before'), wide('one\r\n'));
    assert.deepEqual(shown(sessionId, 'wide.txt', '--after'), wide('two\r\n'));
    assert.deepEqual(shown(sessionId, 'n.ipynb', '--after'), readFileSync(path('n.ipynb')));
  });

  it('keeps a resumed session, and starts a new root at /clear', async () => {
    const script = {
      First: [subagent('Aside', 'Behind', { background: true })],
      Behind: [write(path('a'), 'a')],
      Second: [write(path('b'), 'b')],
    };
    const { sessionId } = await runClaude(box, { prompt: 'First', script });
    await runClaude(box, { prompt: 'Second', script, args: ['--resume', sessionId] });
    const cleared = await runClaude(box, { prompt: '/clear', script, args: ['--resume', sessionId] });

    const described = (session) =>
      cliJson(box, ['lineage', session]).map(({ title, edge, mode, state }) => [title, edge, mode, state]);
    assert.deepEqual(described(sessionId), [
      ['First', null, 'full', 'ended'],
      ['Aside', 'task_spawn', 'full', 'ended'],
    ]);
    assert.deepEqual(described(cleared.sessionId), [['Untitled session', null, 'full', 'ended']]);
    assert.deepEqual([files(sessionId), files(cleared.sessionId)], [['added a exact', 'added b exact'], []]);
  });

  it('owns nothing of a call that was not granted', async () => {
    const args = ['--permission-mode', 'default', '--allowedTools', 'Read'];
    const { sessionId } = await runClaude(box, {
      prompt: 'Try',
      script: { Try: [write(path('a'), 'a')] },
      args,
    });
    assert.partialDeepStrictEqual(cliJson(box, ['lineage', sessionId]), [{ title: 'Try' }]);
    assert.deepEqual([files(sessionId), cliJson(box, ['files', sessionId]).unknown], [[], []]);
  });

  it('carries on when the store is removed in the middle of a session', async () => {
    const removeStore = () => (
      rmSync(box.store.root, { recursive: true, maxRetries: 5 }),
      write(path('b'), 'b'.repeat(300_000))
    );
    const { code, stderr, stdout } = await runClaude(box, {
      prompt: 'Go',
      script: { Go: [write(path('a'), 'a'), removeStore] },
    });
    assert.deepEqual([code, stderr, readFileSync(path('b')).length], [0, '', 300_000]);
    assert.doesNotMatch(stdout, /hook error/i);
  });
});
