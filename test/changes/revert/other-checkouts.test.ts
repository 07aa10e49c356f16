import assert from 'node:assert/strict';
import { basename } from 'node:path';
import { COMMIT, INIT } from '../../capture/workplace';
import { onPosix } from '../../support/skipping';
import { Desk, text } from '../desk';

const FILES = { edited: text('e1 e2'), cut: text('c1 c2 c3'), gone: text('g1'), moved: text('m1 m2') };
const WORK = 'echo a1 >> edited; echo a2 > new; echo c1 > cut; rm gone; mv moved there';

function withWorktree(folder) {
  const d = new Desk(FILES);
  d.run(`export GIT_COMMITTER_DATE=2020-01-01T00:00:00Z; ${INIT}; git worktree add -q -b side ${folder}`);
  return d;
}

/** The notes of each file that has any. */
async function notesOf(d) {
  await d.sync();
  const noted = d.api.planRevert({ session: 'a' }, []).filter(({ notes }) => notes.length > 0);
  return Object.fromEntries(noted.map(({ path, notes }) => [basename(path), notes.join('; ')]));
}

onPosix('a revert in a repository with several checkouts', () => {
  for (const folder of ['../side', 'inner/side']) {
    it(`names the checkout into which the work was merged from ${folder}`, async () => {
      const d = withWorktree(folder);
      await d.shell('a', WORK, { cwd: d.file(folder) });
      d.run(`cd ${folder}; ${COMMIT}`);
      assert.deepEqual(await notesOf(d), {});
      d.run('git merge -q side');
      const note = `the checkout ${d.project} still holds the change`;
      const expected = { edited: note, new: note, cut: note, gone: note, there: note };
      assert.deepEqual(await notesOf(d), expected);
      await d.revert();
      assert.deepEqual([d.onDisk(`${folder}/edited`), d.onDisk('edited')], [FILES.edited, text('e1 e2 a1')]);
      assert.deepEqual(await notesOf(d), expected);
    });
  }

  it('does not name a checkout that never had the work which the session destroyed', async () => {
    const d = withWorktree('../side');
    d.run('echo mine >> edited; echo mine > draft');
    await d.shell('a', 'git checkout -q .; rm draft');
    assert.deepEqual(await notesOf(d), {});
  });

  it('does not name a copy that it reverts too, or a worktree that is gone', async () => {
    const d = withWorktree('../side');
    d.run('git worktree add -q ../lost; rm -r ../lost');
    for (const name of ['edited', '../side/edited']) await d.edit('a', name, text('e1 e2 a1'));
    await d.shell('a', 'rm gone');
    assert.deepEqual(await notesOf(d), {});
  });
});
