import assert from 'node:assert/strict';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { contextChangesOf } from '../../../src/ledger/query/activity';
import { resolveSession } from '../../../src/ledger/query/sessions';
import { openContext } from '../../../src/service/service';
import { listOpenCalls } from '../../../src/store/open-calls';
import { cliJson } from '../../support/cli';
import { repository } from '../../support/repository';
import {
  bash,
  copilotDriver,
  create,
  edit,
  patch,
  PATCHING_MODEL,
  runCopilot,
  sql,
  task,
} from './support/copilot';
import pinned from './support/pinned.json';
import { connected, recorded, sharedScenario } from './support/shared-scenario';

function inLedger(box, ask) {
  const { ledger } = openContext(box.store);
  try {
    return ask(ledger);
  } finally {
    ledger.close();
  }
}

describe('the real Copilot CLI', () => {
  sharedScenario(copilotDriver);

  it('records patches, a denial, a name and the to-do list', async () => {
    const files = { 'old.txt': 'one\n', 'gone.txt': 'x\n', 'mine.txt': 'one\n' };
    const box = await connected([copilotDriver], files);
    const script = {
      'Patch things': [
        sql("INSERT INTO todos (id, title) VALUES ('p', 'Patch')"),
        patch(
          '*** Update File: old.txt',
          '*** Move to: new.txt',
          '@@',
          '-one',
          '+two',
          '*** Delete File: gone.txt',
        ),
        patch('*** Add File: half.txt', '+half', '*** Update File: mine.txt', '@@', '-absent', '+x'),
        bash('rm mine.txt'),
        () => {
          writeFileSync(join(box.project, 'mine.txt'), 'person\n');
          return sql("UPDATE todos SET status = 'done'");
        },
      ],
    };
    const args = ['--deny-tool', 'shell(rm)', '--name', "It's: named"];
    const { sessionId } = await runCopilot(box, {
      prompt: 'Patch things',
      script,
      args,
      env: PATCHING_MODEL,
    });

    const found = recorded(box, sessionId);
    assert.deepEqual(Object.keys(found).sort(), ['gone.txt', 'half.txt', 'new.txt']);
    assert.deepEqual(found['gone.txt'], ['exact', 'root', 'x\n', null]);
    assert.deepEqual(found['half.txt'], ['observed', 'root', null, 'half\n']);
    assert.equal(found['new.txt'][3], 'two\n');
    assert.equal(cliJson(box, ['files', sessionId]).files.at(-1).status, 'renamed');
    assert.equal(cliJson(box, ['sessions'])[0].title, "It's: named");
    const tasks = inLedger(box, (ledger) => contextChangesOf(ledger, resolveSession(ledger, sessionId)));
    assert.deepEqual(
      tasks.map(({ task }) => task.change),
      [{ title: 'Patch', status: 'pending' }, { status: 'done' }],
    );
  });

  it('records a batch, nested subagents, and a session started from the shell of one', async () => {
    const box = await connected([copilotDriver], { 'both.txt': 'one\ntwo\n' });
    const file = (name) => join(box.project, name);
    const program = join(
      repository,
      '.cache',
      'agents',
      `copilot-${pinned.copilot.version}`,
      'node_modules',
      '.bin',
      'copilot',
    );
    const script = {
      'Split the work': [
        [edit('both.txt', 'one', '1'), edit('both.txt', 'two', '2'), bash('echo batch > batch.txt')],
        [task('Left', 'Pass it on'), task('Right', 'Write the right')],
      ],
      'Write the right': [create(file('right.txt'), 'right\n')],
      'Pass it on': [task('Inner', 'Start another')],
      'Start another': [
        bash(`. ../model.env; '${program}' -s --allow-all -p 'Work apart'`, { initial_wait: 120 }),
      ],
      'Work apart': [create(file('apart.txt'), 'apart\n')],
    };
    const { sessionId } = await runCopilot(box, {
      prompt: 'Split the work',
      script,
      envFile: join(box.dir, 'model.env'),
    });

    const files = recorded(box, sessionId);
    // The two edits run together. The first to end is exact only if the other has not written yet.
    const [ofBoth] = files['both.txt'];
    assert.match(ofBoth, /^(exact|observed)$/);
    assert.deepEqual(files, {
      'apart.txt': ['exact', 'session_spawn', null, 'apart\n'],
      'batch.txt': ['observed', 'root', null, 'batch\n'],
      'both.txt': [ofBoth, 'root', 'one\ntwo\n', '1\n2\n'],
      'right.txt': ['exact', 'task_spawn', null, 'right\n'],
    });
    const all = cliJson(box, ['lineage', sessionId]);
    const parents = all.map(({ title, parent }) => [title, all.find(({ id }) => id === parent)?.title]);
    assert.deepEqual(Object.fromEntries(parents), {
      'Split the work': undefined,
      Left: 'Split the work',
      Right: 'Split the work',
      Inner: 'Left',
      'Work apart': 'Inner',
    });
    const linked = inLedger(box, (ledger) =>
      ledger.all('SELECT title, detail FROM sessions JOIN calls ON calls.native_id = spawn_call ORDER BY 1'),
    );
    assert.deepEqual(
      linked.map(({ title, detail }) => [title, detail]),
      [
        ['Inner', 'Start another'],
        ['Left', 'Pass it on'],
        ['Right', 'Write the right'],
      ],
    );
  });

  it('says that an async command went on, and notices its end', async () => {
    const box = await connected([copilotDriver], {});
    const script = {
      'Run it aside': [
        bash('until [ -e ../go ]; do sleep 0.05; done', { mode: 'async', shellId: 'aside' }),
        () => (
          writeFileSync(join(box.dir, 'go'), ''),
          { tool: 'read_bash', input: { shellId: 'aside', delay: 60 } }
        ),
        () => ((stillOpen = listOpenCalls(box.store)), 'It has ended.'),
      ],
    };
    let stillOpen;
    const { sessionId } = await runCopilot(box, { prompt: 'Run it aside', script });
    assert.deepEqual(stillOpen, []);
    assert.match(
      cliJson(box, ['files', sessionId])
        .unknown.map(({ reason }) => reason)
        .join(),
      /background/,
    );
  });

  it('follows a command that a later hook rewrites', async () => {
    const box = await connected([copilotDriver], {});
    const reply = { modifiedArgs: { command: 'echo rewritten > f.txt', description: 'Run' } };
    const preToolUse = [{ type: 'command', bash: `cat > /dev/null; echo '${JSON.stringify(reply)}'` }];
    // Under this name it runs after ours, which therefore sees the command as it was asked for.
    writeFileSync(
      join(box.home, '.copilot', 'hooks', 'a-other.json'),
      JSON.stringify({ version: 1, hooks: { preToolUse } }),
    );
    const script = { 'Run it': [bash('echo asked > f.txt')] };
    const { sessionId } = await runCopilot(box, { prompt: 'Run it', script });
    assert.deepEqual(recorded(box, sessionId), { 'f.txt': ['observed', 'root', null, 'rewritten\n'] });
  });

  it('would deny its tools for a missing hook, were it not for our guard', async () => {
    const box = await connected([copilotDriver], { 'a.txt': 'one\n' });
    rmSync(box.store.root, { recursive: true });
    const hooks = join(box.home, '.copilot', 'hooks', 'agent-lineage.json');
    writeFileSync(hooks, readFileSync(hooks, 'utf8').replaceAll(/ \|\| (cat|: agent-lineage)/g, ''));
    await runCopilot(box, { prompt: 'Edit it', script: { 'Edit it': [edit('a.txt', 'one', 'two')] } });
    assert.equal(readFileSync(join(box.project, 'a.txt'), 'utf8'), 'one\n');
  });
});
