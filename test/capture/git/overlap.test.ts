import assert from 'node:assert/strict';
import { onPosix } from '../../support/skipping';
import { INIT, Workplace } from '../workplace';
import { asLines, BASE, MINE, OWN, ownLines, upstream } from './lines';

onPosix('a git operation in a call that overlaps other edits', () => {
  async function during(prepare, steps) {
    const w = new Workplace({ f: asLines(BASE) });
    w.run(`${INIT}; ${prepare}`);
    const { end } = await w.begin('a', 'Bash', { command: './sync' });
    await steps(w);
    await end();
    return w;
  }
  const theirEdit = (w) => w.edit('b', 'f', w.onDisk('f').replace('five', 'MINE\nfive'));

  it("leaves the call neither git's lines nor the edit's", async () => {
    const w = await during(upstream(), async (w) => {
      await theirEdit(w);
      w.run(`git pull -q --rebase --autostash . up; ${OWN}`);
    });
    assert.equal(await ownLines(w), '+OWN');
  });

  it('gives git an edit that the call stashes', async () => {
    const w = await during(':', async (w) => {
      await theirEdit(w);
      w.run(`git stash -q; ${OWN}`);
    });
    assert.equal(await ownLines(w), '+OWN');
  });

  it('gives git the work that another call stashed and this one pops', async () => {
    const w = await during(MINE, async (w) => {
      await w.shell('b', 'git stash -q');
      w.run(`git stash pop; ${OWN}`);
    });
    assert.equal(await ownLines(w), '+OWN');
  });

  it('gives git a pull into a file that another call gave its name back', async () => {
    const w = await during(`${upstream()}; git mv f z`, async (w) => {
      await w.shell('b', 'git mv z f');
      w.run(`git merge -q up; ${OWN}`);
    });
    assert.equal(await ownLines(w), '+OWN');
  });

  it('lists an edit that the call destroys, and names no author for the line that comes back', async () => {
    const w = await during(':', async (w) => {
      w.save('f', w.onDisk('f').replace('five', 'MINE'));
      w.run(`git reset -q --hard; ${OWN}`);
    });
    assert.equal(await ownLines(w), '-MINE +five +OWN');
    const { lines } = w.api.blame([w.file('f')], Buffer.from(w.onDisk('f')));
    assert.deepEqual(
      w
        .onDisk('f')
        .split('\n')
        .filter((_, at) => typeof lines[at] === 'number'),
      ['OWN'],
    );
  });
});
