// A day's work by three real agents and a person in one repository, watched in the packaged extension.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join, relative } from 'node:path';
import { cliJson, runCli } from '../../support/cli';
import { bash, call, claudeDriver, runClaude } from '../agents/support/claude';
import { codexDriver } from '../agents/support/codex';
import { opencodeDriver } from '../agents/support/opencode';
import { connected } from '../agents/support/shared-scenario';
import { expand, soon, VIEW, withEditor } from '../editor/support/page';
import { readableRows } from '../editor/support/readable-rows';

const FILES = {
  '.gitignore': '.claude\n',
  'auth.js': "function login(user) {\n  return user.name\n}\nconst realm = 'staff'\n",
  'ids.js': "const kind = 'order'\nconst CAP = 100\n",
  'util.js': "const greet = (name) => 'Hello ' + name\n",
};

const FORMATTER = `for name in *.js; do tr "'" '"' < $name > formatted; cat formatted > $name; rm formatted; done`;

async function morning(box) {
  const at = (name) => join(box.project, name);
  const inWorktree = { subagent_type: 'general-purpose', isolation: 'worktree', run_in_background: false };
  const claude = await runClaude(box, {
    prompt: 'Fix the login test that fails for guests',
    script: {
      'Fix the login test': [
        ...claudeDriver.edit(at('auth.js'), '  return user.name', "  return user?.name ?? 'guest'"),
        ...claudeDriver.edit(at('ids.js'), 'const CAP = 100', 'const CAP = 500'),
        call('Agent', { description: 'Add a regression test', prompt: 'Cover the guest', ...inWorktree }),
        bash(`tree=$(echo .claude/worktrees/*); branch=$(git -C $tree branch --show-current)
          git merge -q $branch && git worktree remove --force --force $tree && git branch -qd $branch`),
      ],
      'Cover the guest': [
        bash("echo 'login(null)' > auth.test.js; git add -A; git commit -qm 'Test the guest'"),
      ],
    },
  });
  const codex = await codexDriver.run(box, {
    prompt: 'Raise the id cap',
    script: {
      'Raise the id cap': [
        ...codexDriver.edit(at('ids.js'), 'const CAP = 500', 'const CAP = 1000'),
        ...codexDriver.shell("git commit -qm 'Raise the cap' ids.js"),
      ],
    },
  });
  const opencode = await opencodeDriver.run(box, {
    prompt: 'Format everything',
    script: { 'Format everything': opencodeDriver.shell(FORMATTER) },
  });
  // OpenCode asks the model for a title, and the scripted one has none to give.
  runCli(box, ['rename', opencode.sessionId, 'Format everything']);
  return { claude: claude.sessionId, codex: codex.sessionId, opencode: opencode.sessionId };
}

function expectBadge({ page }, texts) {
  const badge = page.locator('.activitybar .action-item.checked .badge-content:visible');
  return soon(async () => assert.deepEqual(await badge.allTextContents(), texts));
}

const EVENING = [
  /^Nothing waiting {2}3 sessions/,
  /^ {2}Format.* {2}OpenCode \w+ · undone/,
  /^ {4}auth.js {2}reverted by you/,
  /^ {4}ids.js {2}reverted by you/,
  /^ {4}util.js {2}reverted by you/,
  /^ {2}Raise the.* {2}Codex \w+ · committed/,
  /^ {4}committed on \w+ in \w{7}$/,
  /^ {4}ids.js {2}committed/,
  /^ {2}Fix the.* {2}Claude \w+ · .*committed/,
  /^ {4}2 committed on \w+ in \w{7}, \w{7}, 1 overwritten by Codex/,
  /^ {4}auth.test.js {2}committed(?!.*changed since)/,
  /^ {4}auth.js {2}committed/,
  /^ {4}ids.js {2}overwritten by Codex: Raise the id cap/,
];

async function expectEvening(editor, theme) {
  const isSession = (row) => /^ {2}\S/.test(row);
  const sessions = (
    await editor.waitForRows(
      VIEW,
      (rows) => EVENING[0].test(rows[0] ?? '') && rows.filter(isSession).length === 3,
    )
  ).filter(isSession);
  await expectBadge(editor, []);
  for (const row of sessions.toReversed()) await expand(editor, row.split('  ')[1]);
  const rows = (await editor.rows(VIEW)).filter((row) => !row.trim().startsWith('git '));
  assert.ok(
    rows.length === EVENING.length && rows.every((row, at) => EVENING[at].test(row)),
    rows.join('\n'),
  );
  await editor.screenshot(`day-evening-${theme}`);
}

describe("a day's work by three real agents", () => {
  it('ends with an empty badge and a true fate on every row', async () => {
    const box = await connected([claudeDriver, codexDriver, opencodeDriver], FILES);
    const person = (command) =>
      String(execFileSync('sh', ['-ec', command], { cwd: box.project, env: box.env })).trim();
    person('git init -q --bare ../remote; git remote add origin ../remote; git push -q origin HEAD');
    const sessions = await morning(box);
    const fates = () =>
      Object.values(sessions).map((session) =>
        cliJson(box, ['files', session]).files.map(({ path, fate, waiting }) => {
          const name = relative(box.project, path).replace(/^\.claude.worktrees.[^/]+/, 'worktree');
          return `${name} ${fate}${waiting ? ' waiting' : ''}`;
        }),
      );
    const authors = () => cliJson(box, ['blame', 'auth.js']).lines.map(({ root }) => root);
    const [claude, codex] = [sessions.claude, sessions.codex].map((id) => cliJson(box, ['files', id]).root);
    assert.deepEqual(authors(), [null, claude, null, null]);

    const inEditor = (theme, use) => withEditor(box, { theme, isNarrow: true }, use);
    await inEditor('dark', async (editor) => {
      await editor.waitForRows(VIEW, (rows) => rows.some((row) => row.includes('util.js')));
      await expectBadge(editor, ['5']);
      await editor.screenshot('day-morning-dark');
    });
    await inEditor('light', async (editor) => {
      assert.equal(runCli(box, ['revert', '--yes', sessions.opencode]).code, 0);
      assert.deepEqual(fates(), [
        ['worktree/auth.test.js committed waiting', 'auth.js pending waiting', 'ids.js overwritten'],
        ['ids.js committed waiting'],
        ['auth.js undone', 'ids.js undone', 'util.js undone'],
      ]);
      await editor.waitForRows(VIEW, (rows) => rows.some((row) => /^Nothing waiting {2}1 session/.test(row)));
      await soon(async () => {
        const rows = (await readableRows(editor)).join('\n');
        assert.match(rows, /^Raise the.* \| Codex \w+ \| 1$/m);
        assert.match(rows, /^Fix the.* \| Claude \w+ \| 2$/m);
      });
      await expectBadge(editor, ['3']);
      await editor.screenshot('day-noon-light');

      // Neither the editor nor a hook is told of these.
      person("git commit -qam 'Let guests in'");
      await expectBadge(editor, ['2']);
      person('git push -q origin HEAD');
      await expectEvening(editor, 'light');
    });
    await inEditor('dark', (editor) => expectEvening(editor, 'dark'));

    const [fix, cap, test] = person('git rev-list -3 HEAD').split('\n');
    assert.deepEqual(fates(), [
      ['worktree/auth.test.js committed', 'auth.js committed', 'ids.js overwritten'],
      ['ids.js committed'],
      ['auth.js undone', 'ids.js undone', 'util.js undone'],
    ]);
    assert.deepEqual(
      [claude, codex].flatMap((root) =>
        cliJson(box, ['files', root]).files.map(({ commits, overwrittenBy }) => [commits, overwrittenBy]),
      ),
      [
        [[test], null],
        [[fix], null],
        [[], codex],
        [[cap], null],
      ],
    );
    assert.deepEqual([cliJson(box, ['status']).files, authors()], [[], [null, claude, null, null]]);
    assert.equal(cliJson(box, ['blame', 'auth.test.js']).lines[0].root, claude);
  });
});
