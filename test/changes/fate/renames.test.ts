import assert from 'node:assert/strict';
import { COMMIT, INIT } from '../../capture/workplace';
import { onPosix } from '../../support/skipping';
import { BASE, Checkout, EDITED, edited, LONG_AGO } from './checkout';

onPosix('the fate of a renamed file', () => {
  it('follows a new file that the person renames before its first commit', async () => {
    const c = new Checkout();
    await c.write('a', 'alpha beta gamma', 'new');
    c.run('mv new renamed');
    assert.deepEqual(
      [(await c.row('a', 'new')).pending.path, await c.status()],
      [c.file('renamed'), { renamed: 'a +3 -0' }],
    );
    c.run(COMMIT);
    assert.deepEqual([await c.fate('a', 'new'), await c.blame('renamed')], ['committed', 'a a a']);
  });

  it('follows a new file that the person renames and then stashes', async () => {
    for (const stash of ['git stash -q -u', 'git add -A; git stash -q']) {
      const c = new Checkout();
      await c.write('a', 'alpha beta gamma', 'new');
      c.run(`mv new renamed; ${stash}`);
      assert.equal(await c.fate('a', 'new'), 'stashed');
    }
  });

  it('follows a removal through a rename before it and another after it', async () => {
    const c = new Checkout();
    c.run('mv f g');
    await c.write('a', 'one two four five', 'g');
    c.run('mv g h');
    assert.deepEqual([await c.fate('a', 'g'), await c.leftSide('a', 'g')], ['pending waiting', BASE]);
    c.run('git stash -q -u');
    assert.equal(await c.fate('a', 'g'), 'stashed');
  });

  it('follows a rename of which a commit takes only the deletion', async () => {
    const c = new Checkout(undefined, `${LONG_AGO}; ${INIT}`);
    await c.write('a', EDITED);
    c.run('mv f g; git commit -qam deleted');
    assert.deepEqual([await c.fate('a'), await c.status()], ['pending waiting', { g: 'a +1 -0, you +5 -0' }]);
    c.run(COMMIT);
    assert.equal(await c.fate('a'), 'committed');
  });

  it('does not take a file in an older stash for a new one that the person deleted', async () => {
    const c = new Checkout();
    await c.write(null, 'alpha beta gamma old', 'older');
    c.run(`${LONG_AGO}; git stash -q -u`);
    await c.write('a', 'alpha beta gamma new', 'new');
    c.run('rm new');
    assert.equal(await c.fate('a', 'new'), 'undone');
  });

  it('does not take a file in an older commit for a new one that the person deleted', async () => {
    const c = new Checkout();
    await c.write('b', 'scratch', 'first');
    await c.write(null, 'alpha beta gamma old', 'older');
    // Git dates a commit in whole seconds.
    c.run(`rm first; ${COMMIT}; sleep 1`);
    await c.write('a', 'alpha beta gamma new', 'new');
    c.run('rm new');
    assert.equal(await c.fate('a', 'new'), 'undone');
  });

  for (const [does, command] of Object.entries({ deletes: 'rm f', rewrites: 'echo other > f' })) {
    it(`keeps a stashed rename when another session then ${does} the old name`, async () => {
      const c = await edited();
      // Git dates a stash in whole seconds.
      c.run('mv f g; git stash -q -u; sleep 1');
      await c.shell('b', command);
      assert.equal(await c.fate('a'), 'stashed');
    });
  }

  it("does not take a renamed file for a session's copy of it that the person deleted", async () => {
    const c = new Checkout(undefined, `${LONG_AGO}; ${INIT}`);
    await c.write('a', `${BASE} six`, 'copy');
    c.run('rm copy; mv f g');
    assert.equal(await c.fate('a', 'copy'), 'undone');
  });

  it('does not take a copy for the file that some stash deletes', async () => {
    const c = new Checkout();
    await c.write('a', `A ${BASE}`);
    c.run(`${COMMIT}; rm f; git stash -q; cp f copy`);
    assert.deepEqual([await c.fate('a'), await c.status()], ['committed', { copy: 'you +6 -0' }]);
  });

  it('goes with the lines when a file is renamed and another takes its name', async () => {
    const c = await edited();
    await c.shell('a', 'mv f g');
    await c.write('a', 'fresh');
    const pending = async (name) => (await c.row('a', name)).pending.added;
    assert.deepEqual(
      [await pending('f'), await pending('g'), await c.status()],
      [1, 1, { f: 'a +1 -0', g: 'a +1 -0' }],
    );
  });
});
