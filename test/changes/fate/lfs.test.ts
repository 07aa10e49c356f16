/** Fates of files that the real Git LFS stores as pointers. */
import assert from 'node:assert/strict';
import { delimiter, join } from 'node:path';
import { cached, GIT_LFS_VERSION } from '../../../scripts/lib/programs.mjs';
import { COMMIT, INIT } from '../../capture/workplace';
import { onPosix } from '../../support/skipping';
import { text } from '../desk';
import { BASE, Checkout } from './checkout';

const lfs = cached(`git-lfs-${GIT_LFS_VERSION}`);

function checkoutWithLfs() {
  const c = new Checkout({ f: text(BASE), 'logo.png': 'old\0' }, ':');
  for (const env of [c.hooks.env, c.hooks.childEnv]) env.PATH += delimiter + join(lfs, 'bin');
  c.run(`git init -q; git lfs install --local; git lfs track f '*.png'; ${INIT}`);
  assert.match(c.run('git cat-file blob HEAD:f'), /^version .*git-lfs/);
  return c;
}

onPosix('a file in Git LFS', () => {
  before(function () {
    if (!lfs) this.skip();
  });

  it('is followed through the index, a stash and a commit', async () => {
    const c = checkoutWithLfs();
    await c.shell('a', `printf 'new\\0' > logo.png`);
    assert.equal(await c.fate('a', 'logo.png'), 'pending waiting');
    assert.deepEqual(Object.keys(await c.status()), ['logo.png']);
    c.run('git add logo.png');
    assert.equal(await c.fate('a', 'logo.png'), 'pending waiting');
    c.run('git stash -q');
    assert.equal(await c.fate('a', 'logo.png'), 'stashed');
    c.run(`git stash pop -q; ${COMMIT}`);
    assert.equal(await c.fate('a', 'logo.png'), 'committed');
    assert.deepEqual(await c.status(), {});
  });

  it('has an owner for each of its own lines, and not for those of its pointer', async () => {
    const c = checkoutWithLfs();
    await c.write('a', `A ${BASE}`);
    await c.write('b', `A ${BASE} B`);
    assert.deepEqual(await c.status(), { f: 'a +1 -0, b +1 -0' });
    assert.equal(await c.leftSide('a'), `${BASE} B`);
    c.run('git checkout -q f');
    assert.equal(await c.fate('a'), 'undone');
  });

  it('is not listed when it was only touched, although no filter is run', async () => {
    const c = checkoutWithLfs();
    await c.write('a', `A ${BASE}`);
    c.run(`${COMMIT}; touch -t 203001010000 f logo.png`);
    assert.deepEqual(await c.status(), {});
    assert.equal(await c.fate('a'), 'committed');
  });

  it('is unknown, and not undone, once the committed version is gone from this machine', async () => {
    const c = checkoutWithLfs();
    c.run('git checkout -q -b work');
    await c.write('a', `A ${BASE}`);
    const id = c.run(`${COMMIT}; git lfs ls-files --long --include f; git checkout -q main`).slice(0, 64);
    assert.equal(await c.fate('a'), 'committed');
    c.run(`rm .git/lfs/objects/*/*/${id}`);
    assert.equal(c.json(['files', 'a']).files[0].fate, 'unknown');
  });
});
