import assert from 'node:assert/strict';
import { COMMIT, INIT } from '../../capture/workplace';
import { onPosix } from '../../support/skipping';
import { Checkout, EDITED, edited } from './checkout';

const REMOTE = 'git init -q --bare --template= ../remote; git remote add origin ../remote';

onPosix("an agent's own commit", () => {
  for (const reflog of [true, false]) {
    it(`waits until it is pushed, also through the person's rebase, ${reflog ? 'with' : 'without'} a reflog`, async () => {
      const c = new Checkout(
        undefined,
        `git init -q --template=; git config core.logAllRefUpdates ${reflog}; ${INIT}; ${REMOTE}`,
      );
      await c.write('a', EDITED);
      await c.shell('a', COMMIT);
      assert.equal(await c.fate('a'), 'committed waiting');
      assert.equal(await c.patchLines('a', 'unreviewed'), '+alpha');
      c.run('git commit -q --amend -m reworded');
      assert.deepEqual([await c.fate('a'), (await c.row('a')).commits], ['committed waiting', [c.head()]]);
      c.run('git push -q origin main');
      assert.equal(await c.fate('a'), 'committed');
    });
  }

  it('waits no longer once it is reviewed, before the commit or after', async () => {
    const c = await edited();
    await c.sync();
    c.api.markAllReviewed({ session: 'a' }, true);
    await c.write('a', 'alpha', 'g');
    await c.shell('a', COMMIT);
    assert.deepEqual([await c.fate('a'), await c.fate('a', 'g')], ['committed', 'committed waiting']);
    c.api.markAllReviewed({ session: 'a' }, true);
    assert.equal(await c.fate('a', 'g'), 'committed');
  });

  it("is not what the person commits while an agent's tests run", async () => {
    const c = await edited();
    const { end } = await c.begin('a', 'Bash', { command: 'npm test' });
    c.run(COMMIT);
    await end();
    assert.equal(await c.fate('a'), 'committed');
  });
});
