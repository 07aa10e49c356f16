import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { Story } from '../ledger/story';
import { cliJson, runCli } from '../support/cli';
import { built } from '../support/repository';
import { withTerminal } from '../support/terminal';

async function recorded() {
  const s = new Story();
  s.cwd = s.box.project;
  const turn = { turn: { id: 'second' } };
  await s.import(
    s.prompt('a', 'Fix the login'),
    s.prompt('a', `${'Think hard. '.repeat(30)}Publish \u001b[2J it. ${'Take care. '.repeat(30)}`, turn),
    s.call('a', 'c', 'Bash', { command: 'git push --force -n' }, turn),
    s.edit('a', 'src/auth.ts', null, 'x\n', turn),
    s.prompt('b', `Test the login ${'very '.repeat(20)}well`),
  );
  return s;
}

describe('search', () => {
  it('prints JSON, and takes what looks like an option as a word', async () => {
    const s = await recorded();
    const result = { session: s.session('a').id, title: 'Fix the login', turn: 2 };
    assert.deepEqual(cliJson(s.box, ['search', 'push', '--force', '-n']), {
      results: [{ ...result, text: 'git push --force -n' }],
    });
    assert.deepEqual(cliJson(s.box, ['search', 'auth.ts']), {
      results: [{ ...result, text: join(s.box.project, 'src', 'auth.ts') }],
    });
    assert.deepEqual(cliJson(s.box, ['search', '"*']), { results: [] });
  });

  it('says when there are more, or none, and refuses a bad limit', async () => {
    const { box } = await recorded();
    const more = runCli(box, ['search', 'login', '--limit', '1', '--json']);
    assert.equal(JSON.parse(more.stdout).results.length, 1);
    assert.match(more.stderr, /Older sessions match too/);
    const { code, stdout, stderr } = runCli(box, ['search', 'zebra']);
    assert.deepEqual([code, stdout, stderr], [0, '', 'No session matches.\n']);
    assert.equal(runCli(box, ['search', 'login', '--limit', '0']).code, 2);
  });

  it('takes every limit that sessions takes', async () => {
    const { box } = await recorded();
    const all = cliJson(box, ['search', 'login']);
    for (const limit of ['05', '9'.repeat(30)]) {
      assert.deepEqual(cliJson(box, ['sessions', '--limit', limit]), cliJson(box, ['sessions']));
      assert.deepEqual(cliJson(box, ['search', 'login', '--limit', limit]), all);
    }
  });

  withTerminal('in a terminal', () => {
    it('keeps the match in sight, escapes it, and names the next command', async () => {
      const s = await recorded();
      const command = `stty cols 80; "${process.execPath}" "${built('cli.js')}" search publish`;
      const options = { cwd: s.box.project, env: { ...s.box.env, NO_COLOR: '1' }, encoding: 'utf8' as const };
      const { stdout } = spawnSync('script', ['-qec', command, '/dev/null'], options);
      const id = s.session('a').id.slice(0, 8);
      const [heading, match, hint] = stdout.split('\r\n');
      assert.match(heading, new RegExp(`^${id}  \\d{4}-\\d\\d-\\d\\d  Fix the login$`));
      assert.match(match, /^ +prompt 2: ….*Publish \\u001b/);
      assert.equal(hint, `  (use "agent-lineage log ${id}" to read a session)`);
    });
  });
});
