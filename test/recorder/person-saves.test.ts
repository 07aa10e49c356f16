import assert from 'node:assert/strict';
import { listEntries } from '../../src/store/inbox';
import { repository } from '../capture/workplace';
import { onPosix } from '../support/skipping';

onPosix("a person's save", () => {
  /** How many inbox entries a save adds while a command is running in the folder. */
  async function entriesOfSave(folderOf) {
    const w = repository({ f: '1' });
    w.hooks.env.CLAUDE_PROJECT_DIR = folderOf(w);
    await w.begin('a', 'Bash', {}, { cwd: folderOf(w) });
    const before = listEntries(w.store).length;
    w.save('f', '2');
    return listEntries(w.store).length - before;
  }

  it("is reported during a command in the file's project", async () => {
    assert.equal(await entriesOfSave((w) => w.project), 1);
  });

  it("is not reported during a command in the disk's top folder", async () => {
    assert.equal(await entriesOfSave(() => '/'), 0);
  });
});
