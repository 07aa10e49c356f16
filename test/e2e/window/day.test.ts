// A day's work by three real agents and a person in one repository, watched in the packaged extension.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { relative, join } from 'node:path';
import { cliJson, runCli } from '../../support/cli';
import { openEditor, packagedVsix } from '../../support/editor-page';
import { bash, call, claudeDriver, runClaude } from '../agents/support/claude';
import { codexDriver } from '../agents/support/codex';
import { opencodeDriver } from '../agents/support/opencode';
import { connected } from '../agents/support/shared-scenario';
import { soon, VIEW } from '../editor/support/page';

const FILES = {
  '.gitignore': '.claude\n',
  'auth.js': "function login(user) {\n  return user.name\n}\nconst realm = 'staff'\n",
  'ids.js': "const kind = 'order'\nconst CAP = 100\n",
  'util.js': "const greet = (name) => 'Hello ' + name\n",
};

const FORMATTER = `for name in *.js; do tr "'" '"' < $name > ../formatted; cat ../formatted > $name; done`;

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
  return { claude: claude.sessionId, codex: codex.sessionId, opencode: opencode.sessionId };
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

    const editor = await openEditor(box, { vsix: packagedVsix, theme: 'light' });
    const expectBadge = (text) =>
      soon(async () =>
        assert.deepEqual(
          await editor.page
            .locator('.activitybar .action-item.checked .badge-content:visible')
            .allTextContents(),
          text,
        ),
      );
    try {
      await editor.openContainer();
      await expectBadge(['5']);
      await editor.screenshot('day-morning-light');

      assert.equal(runCli(box, ['revert', '--yes', sessions.opencode]).code, 0);
      assert.deepEqual(fates(), [
        ['worktree/auth.test.js committed waiting', 'auth.js pending waiting', 'ids.js overwritten'],
        ['ids.js committed waiting'],
        ['auth.js undone', 'ids.js undone', 'util.js undone'],
      ]);
      await expectBadge(['3']);
      await editor.screenshot('day-noon-light');

      // Neither the editor nor a hook is told of these.
      person("git commit -qam 'Let guests in'");
      await expectBadge(['2']);
      person('git push -q origin HEAD');
      await expectBadge([]);
      await editor.waitForRows(VIEW, (rows) => rows.some((row) => row.includes('Raise the')));
      await editor.screenshot('day-evening-light');
    } finally {
      await editor.close();
    }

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
