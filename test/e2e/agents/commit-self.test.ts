import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cliJson, runCli } from '../../support/cli';
import { built } from '../../support/repository';
import { sandbox } from '../../support/sandbox';
import { bash, edit, read, runClaude } from './support/claude';

describe('the real Claude Code running commit self', () => {
  it("commits its own lines, and not another session's or the person's in the same file", async () => {
    const box = sandbox();
    const sh = (command) => String(execFileSync('sh', ['-ec', command], { cwd: box.project, env: box.env }));
    const run = async (steps) =>
      (await runClaude(box, { prompt: 'Work', script: { Work: steps } })).sessionId;
    const file = join(box.project, 'f');
    assert.equal(runCli(box, ['connect', 'claude-code']).code, 0);
    // A loaded machine must not run out of the budget.
    writeFileSync(box.store.settings, '{"hookBudgetMs": 20000}');
    sh(String.raw`git init -q -b main; printf 'one\ntwo\nthree\n' > f; git add f; git commit -q -m First`);

    const other = await run([read(file), edit(file, 'one', 'other')]);
    sh('echo mine >> f');
    const own = await run([
      read(file),
      edit(file, 'two', 'own'),
      bash('echo made > made'),
      bash(`"${process.execPath}" "${built('cli.js')}" commit self -m 'Own work' > ../said 2>&1`),
    ]);

    assert.match(readFileSync(join(box.dir, 'said'), 'utf8'), /Committed 2 files/);
    assert.equal(
      sh('git log -1 --format=%s; git show HEAD:f HEAD:made'),
      'Own work\none\nown\nthree\nmade\n',
    );
    assert.equal(sh('git status --porcelain; cat f'), ' M f\nother\nown\nthree\nmine\n');
    const fates = (session) => cliJson(box, ['files', session]).files.map(({ fate }) => fate);
    assert.deepEqual([fates(own), fates(other)], [['committed', 'committed'], ['pending']]);
  });
});
