import assert from 'node:assert/strict';
import { appendFileSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCli } from '../../support/cli';
import { storeFilesHolding } from '../../support/store-search';
import { past } from './past';

describe('importing past sessions', () => {
  let box;
  beforeEach(() => (box = past()));
  afterEach(() => box.api.close());

  const names = (session) => box.changes(session).map(([name]) => name);
  const prompts = (session) => box.api.turns(session).map(({ prompt }) => prompt);
  const outcomes = async () => (await box.importAll()).map(({ outcome }) => outcome).sort();
  const hook = (name, fields) => box.raw(JSON.stringify(box.payload(name, fields)));

  async function writeLive(name, id) {
    const call = box.write(name, { tool_use_id: id });
    await hook('PreToolUse', call);
    writeFileSync(box.file(name), 'live');
    await hook('PostToolUse', call);
  }

  it('finds the sessions that began in the workspace, by their folder and not by its lossy name', async () => {
    const own = [box.transcript('s1'), box.transcript('s2', { cwd: box.file('sub') })].map(
      (each) => each.prompt('Hi').path,
    );
    box.transcript('s3', { cwd: `${box.project}-sub` }).prompt('Elsewhere');
    assert.deepEqual((await box.list()).transcripts.map(({ path }) => path).sort(), own.sort());

    const moved = join(box.dir, 'config');
    renameSync(box.config, moved);
    assert.deepEqual((await box.list()).transcripts, []);
    assert.equal((await box.list({ CLAUDE_CONFIG_DIR: moved })).transcripts.length, 2);
  });

  it('records a legacy session with its title, turns and tasks, and opens no epoch', async () => {
    const session = box.transcript('s1').prompt('<command-name>/clear</command-name>');
    session.user('<local-command-stdout></local-command-stdout>').user('Caveat', { isMeta: true });
    session.prompt([
      { type: 'text', text: '<ide_opened_file>a</ide_opened_file>' },
      { type: 'text', text: 'First \ud83d' },
    ]);
    session
      .create('a', 'a')
      .call('TaskCreate', { subject: 'Plan' }, { toolUseResult: { task: { id: '1' } } })
      .reply();
    session
      .prompt('<task-notification>done</task-notification>')
      .call('Bash', {})
      .reply()
      .user('Summary', { isCompactSummary: true });
    session.prompt('<command-name>/review</command-name><command-args>a</command-args>').call('Read', {});
    session.user('[Request interrupted by user]').add({ type: 'ai-title', aiTitle: 'Generated' });

    assert.partialDeepStrictEqual(await box.importAll(), [
      { outcome: 'imported', sessions: 1, changes: 1, problemCount: 0 },
    ]);
    assert.partialDeepStrictEqual(box.api.sessions(), [
      { title: 'Generated', mode: 'legacy', epochStart: null, harness: 'claude-code', cwd: box.project },
    ]);
    assert.deepEqual(
      box.api.turns('s1').map(({ prompt, outcome }) => [prompt?.replace(/ \uFFFD+$/, ''), outcome]),
      [
        ['First', 'completed'],
        [undefined, 'completed'],
        ['/review a', 'cancelled'],
      ],
    );
    assert.partialDeepStrictEqual(box.api.files('s1').files, [{ imported: true, attribution: 'exact' }]);
    assert.partialDeepStrictEqual(box.api.plans('s1').tasks, [{ title: 'Plan' }]);
  });

  it('adds nothing the second time, and only what is new the third', async () => {
    const session = box.transcript('s1').prompt('First').create('a', 'a').reply();
    session.add({ type: 'ai-title', aiTitle: 'Zebra' });
    await box.importAll();
    const revision = box.revision();
    assert.deepEqual(await outcomes(), ['known']);
    assert.equal(box.revision(), revision);

    session.prompt('Second').edit('a', 'a', 'a', 'b').add({ type: 'custom-title', customTitle: 'Named' });
    assert.partialDeepStrictEqual(await box.importAll(), [{ changes: 1 }]);
    assert.deepEqual(
      [names('s1'), prompts('s1'), box.api.session('s1').title],
      [['a', 'a'], ['First', 'Second'], 'Named'],
    );
  });

  it('keeps past subagents as separate legacy sessions', async () => {
    const root = box.transcript('s1').prompt('Delegate');
    root.call('Agent', { description: 'Errand', prompt: 'Private words' }, { id: 'spawn' });
    const child = box.transcript('s1', { agent: 'a1' }).meta({ description: 'Errand', toolUseId: 'spawn' });
    child.call('Agent', {}, { id: 'spawn' }).prompt('Private words');
    child.create('a', 'a\n', { toolUseResult: undefined, text: 'File created successfully at: a' }).reply();
    await box.importAll();

    const { id } = box.api.session('s1');
    assert.partialDeepStrictEqual(box.api.session('a1'), {
      title: 'Errand',
      mode: 'legacy',
      parent: null,
      legacyParent: id,
    });
    assert.deepEqual(
      [box.api.lineage('s1').length, box.changes('s1'), box.changes('a1')],
      [1, [], [['a', '<absent>', 'a\n']]],
    );

    await box.api.delete('a1');
    await box.importAll();
    assert.equal(box.api.sessions().length, 1);
    assert.deepEqual(storeFilesHolding(box.store, 'Private words'), []);
  });

  const marks = {
    '--fork-session': (row) => (row.type === 'assistant' ? { requestSessionId: 's1' } : { promptId: 'own' }),
    '/branch': () => ({ forkedFrom: { sessionId: 's1' } }),
  };
  for (const [way, mark] of Object.entries(marks)) {
    it(`gives a fork made by ${way} none of the rows that it copied`, async () => {
      const origin = box.transcript('s1').prompt('Original');
      const child = box.transcript('s1', { agent: 'a1' }).prompt('Errand').create('child', 'c');
      origin.create('a', 'a').prompt('Never answered');
      const copies = ({ rows }) => rows.map((row) => ({ ...row, sessionId: 's2', ...mark(row) }));
      box.transcript('s2', { agent: 'a1' }).add(...copies(child));
      box
        .transcript('s2')
        .add(...copies(origin))
        .prompt('Another way', 'own')
        .create('b', 'b');
      await box.importAll();

      assert.deepEqual(
        [names('s1'), names('a1'), names('s2'), prompts('s2')],
        [['a'], ['child'], ['b'], ['Another way']],
      );
      assert.partialDeepStrictEqual(box.api.session('s2'), {
        mode: 'legacy',
        forkedFrom: box.api.session('s1').id,
      });
      assert.equal(box.api.sessions().length, 3);
    });
  }

  it('leaves a session alone that was recorded from its start, even while that waits in the inbox', async () => {
    await hook('SessionStart', { source: 'startup' });
    await writeLive('a', 'one');
    box.transcript('s1').prompt('Work', 'p1').create('a', 'live', { id: 'one' });
    assert.deepEqual(await outcomes(), ['known']);
    assert.partialDeepStrictEqual(box.api.files('s1').files, [{ imported: false, changes: 1 }]);
    assert.deepEqual([names('s1'), box.api.session('s1').mode], [['a'], 'full']);
  });

  for (const order of ['before', 'after']) {
    it(`keeps history that is imported ${order} connecting apart from the partial epoch`, async () => {
      const session = box.transcript('s1').prompt('Work', 'p1').create('a', 'past');
      writeFileSync(box.file('a'), 'past');
      if (order === 'before') await box.importAll();
      const connected = Date.now();
      await writeLive('a', 'late');
      box.catchUp();
      session.call('Write', { file_path: box.file('a'), content: 'live' }, { id: 'late' });
      await box.importAll();

      const { mode, epochStart } = box.api.session('s1');
      assert.ok(mode === 'partial' && Date.parse(epochStart) >= connected);
      assert.deepEqual(
        box.api.files('s1').files.map(({ imported }) => imported),
        [true, false],
      );
      assert.deepEqual(box.changes(), [
        ['a', '<absent>', 'past'],
        ['a', 'past', 'live'],
      ]);
      assert.deepEqual(prompts('s1'), ['Work']);
    });
  }

  it('does not bring a deleted session back, but takes its later work', async () => {
    const session = box.transcript('s1').prompt('Private words').create('a', 'a').reply();
    await box.importAll();
    await box.api.delete('s1');
    box.catchUp();
    session.user('<command-name>/exit</command-name>');
    assert.deepEqual([await outcomes(), box.api.sessions()], [['deleted'], []]);

    session.prompt('Later').create('b', 'b');
    await box.importAll();
    assert.deepEqual([names('s1'), prompts('s1')], [['b'], ['Later']]);
    assert.deepEqual(storeFilesHolding(box.store, 'Private words'), []);
  });

  it('makes no session of a transcript without a turn', async () => {
    box.transcript('s1').user('<command-name>/clear</command-name>');
    assert.deepEqual([await outcomes(), box.api.sessions()], [['empty'], []]);
  });

  it('reads a transcript that was saved with a byte order mark, CRLF and blank lines', async () => {
    const { path } = box.transcript('s1').prompt('Work').create('a', 'a\n');
    writeFileSync(path, `\uFEFF${readFileSync(path, 'utf8').replaceAll('\n', '\r\n\r\n')}`);
    assert.partialDeepStrictEqual(await box.importAll(), [{ changes: 1, problemCount: 0 }]);
  });

  it('reports damaged and cut-off lines on the command line, and imports the rest', () => {
    const session = box.transcript('s1').prompt('Work').add('{"type":"user","secret', '[]');
    session.user('Undated', { timestamp: 'soon' }).create('a', 'a');
    appendFileSync(session.path, '{"type":"assis');
    const { code, stdout, stderr } = runCli({ ...box, env: box.childEnv }, [
      'import',
      '--history',
      'claude-code',
    ]);
    assert.deepEqual(stderr.replaceAll(session.path, '').trimEnd().split('\n'), [
      ':2: the line is not one whole JSON object',
      ':3: the line is not one whole JSON object',
      ':4: the row has no valid "timestamp"',
      ':7: the last line is cut off',
    ]);
    assert.deepEqual([code, stdout], [1, 'Imported 1 session with 1 change, 4 lines left out.\n']);
  });

  it('says where it looked when there is no history, and refuses wrong usage', () => {
    const run = (...args) => runCli(box, ['import', ...args]);
    const { code, stdout } = run('--history', 'claude-code');
    assert.ok(code === 0 && stdout.startsWith(join(box.config, 'projects')), stdout);
    assert.deepEqual(
      [run(), run('--history', 'other'), run('a', '--history', 'claude-code')].map(({ code }) => code),
      [2, 2, 2],
    );
  });
});
