import assert from 'node:assert/strict';
import { COMMIT, INIT } from '../../capture/workplace';
import { onPosix } from '../../support/skipping';
import { Checkout, EDITED } from './checkout';

onPosix('work in a worktree', () => {
  async function inWorktree(folder) {
    const c = new Checkout(
      undefined,
      `echo .trees > .gitignore; ${INIT}; git worktree add -q -b side ${folder}`,
    );
    await c.write('a', EDITED, `${folder}/f`, { cwd: c.file(folder) });
    return c;
  }

  for (const folder of ['../side', '.trees/side']) {
    it(`is followed into the main checkout when ${folder} is gone before anybody looks`, async () => {
      const c = await inWorktree(folder);
      c.run(
        `cd ${folder}; ${COMMIT}; cd -; git worktree remove ${folder}; git merge -q side; git branch -qd side`,
      );
      assert.deepEqual([await c.fate('a', `${folder}/f`), await c.blame()], ['committed', '- a - - - -']);
      assert.deepEqual([c.api.session('a').branch, c.api.summary('a').fates.commits], ['side', [c.head()]]);
      const { stdout, stderr } = c.cli(['diff', 'a']);
      assert.deepEqual([stdout.split('\n', 1)[0], stderr], ['diff --git a/f b/f', '']);
      assert.equal(c.api.fileHistory([c.file('f')]).length, 1);
    });
  }

  it('is pending there alone, keeps its author in a second worktree, and is undone with its worktree', async () => {
    const c = await inWorktree('../side');
    assert.deepEqual([await c.status(), await c.status(c.file('../side'))], [{}, { f: 'a +1 -0' }]);
    c.run(`cd ../side; ${COMMIT}; git worktree add -q -b third ../third`);
    assert.equal(await c.blame('../third/f'), '- a - - - -');
    c.run('git worktree remove ../side; git worktree remove ../third; git branch -qD side third');
    assert.equal(await c.fate('a', '../side/f'), 'undone');
  });

  it('is unknown, and not undone, when the worktree is moved to where we may not look', async () => {
    const c = await inWorktree('../side');
    c.run('git worktree move ../side ../moved');
    assert.equal(await c.fate('a', '../side/f'), 'unknown');
    c.api.lookAgain([c.file('../moved')]);
    assert.equal(await c.fate('a', '../side/f'), 'pending waiting');
  });

  it('is pending in the main checkout after a squash that is not committed', async () => {
    const c = await inWorktree('../side');
    c.run(`cd ../side; ${COMMIT}; cd -; git merge -q --squash side`);
    c.api.lookAgain([c.project]);
    assert.deepEqual(
      [(await c.row('a', '../side/f')).pending.path, await c.status()],
      [c.file('f'), { f: 'a +1 -0' }],
    );
    assert.equal(await c.patchLines('a', 'pending'), '+alpha');
  });
});
