import assert from 'node:assert/strict';
import { COMMIT, INIT } from '../../capture/workplace';
import { put } from '../../recorder/recording';
import { onPosix } from '../../support/skipping';
import { Desk, text } from '../desk';

const notesOf = (d, selection = {}) =>
  d.api.planRevert({ session: 'a', ...selection }, []).flatMap(({ notes }) => notes);

/** The agent merges a colleague's `theirs` into a checkout that has `ours`, which `who` wrote. The merge stops. */
async function stoppedMerge(who, ours, theirs, style = 'merge') {
  const d = new Desk({ f: text('1 2 3 4 5 6 7 8 9') });
  d.run(`${INIT}; git config merge.conflictStyle ${style}; git checkout -q -b up`);
  put(d.file('f'), text(theirs));
  d.run(`${COMMIT}; git checkout -q main`);
  if (who === 'person') put(d.file('f'), text(ours));
  else await d.edit(who, 'f', text(ours));
  d.run(COMMIT);
  await d.shell('a', 'git merge up || :');
  assert.match(d.onDisk('f'), /<<<<<<</);
  return d;
}

onPosix('a revert of a session that resolved a merge conflict', () => {
  for (const style of ['merge', 'diff3']) {
    for (const both of ['ours theirs', 'theirs ours', 'theirs } ours']) {
      it(`keeps "${both}" without the markers, in the ${style} style`, async () => {
        const d = await stoppedMerge('person', '1 ours 3 4 5 6 7 8 9', '1 theirs 3 4 5 6 7 8 9', style);
        await d.edit('a', 'f', text(`1 ${both} 3 4 5 6 7 8 9 own`));
        await d.sync();
        assert.deepEqual(notesOf(d), ['a merge conflict that the session resolved stays resolved']);
        await d.revert();
        assert.equal(d.onDisk('f'), text(`1 ${both} 3 4 5 6 7 8 9`));
      });
    }
  }

  it("removes its own side, and counts no line of the colleague's", async () => {
    const d = await stoppedMerge('a', '1 2 own 3 4 5 6 7 8 9', '1 2 theirs 3 4 5 6 7 8 9');
    await d.edit('a', 'f', text('1 2 theirs own 3 4 5 6 7 8 9'));
    await d.sync();
    const { added, removed } = d.api.files('a').files[0];
    assert.deepEqual([added, removed], [1, 0]);
    await d.revert();
    assert.equal(d.onDisk('f'), text('1 2 theirs 3 4 5 6 7 8 9'));
  });

  for (const resolution of ['theirs', 'blend']) {
    it(`brings back a conflict that became "${resolution}" only if the file is named alone`, async () => {
      const d = await stoppedMerge('person', '1 ours 3 4 5 6 7 8 9', '1 theirs 3 4 5 6 7 8 9');
      const stopped = d.onDisk('f');
      await d.edit('a', 'f', text(`1 ${resolution} 3 4 5 6 7 8 9`));
      assert.match((await d.revert()).f, /resolved a merge conflict in it. Name it alone/);

      const alone = { paths: [[d.file('f')]] };
      assert.deepEqual(notesOf(d, alone), ["git's conflict markers come back"]);
      await d.revert(alone);
      assert.equal(d.onDisk('f'), stopped);
    });
  }

  it('judges each conflict of a file by itself', async () => {
    const d = await stoppedMerge('person', '1 ours 3 4 5 6 7 mine 9', '1 theirs 3 4 5 6 7 yours 9');
    await d.edit('a', 'f', text('1 ours theirs 3 4 5 6 7 yours 9'));
    await d.revert({ paths: [[d.file('f')]] });
    assert.match(d.onDisk('f'), /^1\nours\ntheirs\n3\n[^]*<<<<<<< HEAD\nmine\n=======\nyours\n/);
  });
});
