/** Whose lines are whose when a command runs git, in each way that git can keep its refs. */
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { cached, NEW_GIT_VERSION } from '../../../scripts/lib/programs.mjs';
import { onPosix } from '../../support/skipping';
import { COMMIT, Workplace } from '../workplace';
import { CASES, CASES_WITH_REFLOG } from './cases';
import { above, asLines, BASE, ownLines, upstream } from './lines';

const newGit = cached(`git-${NEW_GIT_VERSION}`);

const REPOSITORIES = {
  'with a reflog': 'git init -q',
  'without a reflog': 'git init -q; git config core.logAllRefUpdates false',
  'in a reftable': 'git init -q --ref-format=reftable',
};

for (const [kind, init] of Object.entries(REPOSITORIES)) {
  onPosix(`a call's own lines beside git's, ${kind}`, () => {
    before(function () {
      if (init.includes('reftable') && !newGit) this.skip();
    });

    async function after([prepare, command]) {
      const w = new Workplace({ f: asLines(BASE), g: 'other\n' });
      if (init.includes('reftable'))
        for (const env of [w.hooks.env, w.hooks.childEnv])
          env.PATH = join(newGit, 'bin') + delimiter + env.PATH;
      w.run(`${init}; git symbolic-ref HEAD refs/heads/main; ${COMMIT}; ${prepare}`);
      await w.shell('a', command);
      return w;
    }

    const cases = kind === 'without a reflog' ? CASES : { ...CASES, ...CASES_WITH_REFLOG };
    for (const [name, row] of Object.entries(cases)) {
      it(`${name}: ${row[2] || 'none'}`, async () => {
        const w = await after(row);
        assert.deepEqual([await ownLines(w), await w.unknown()], [row[2], []]);
      });
    }

    for (const [name, expected] of [
      ['a hard reset to another commit', 'one THEIRS two three four MINE five six seven eight'],
      ['a hard reset over the same place', 'one MINE THEIRS two three four five six seven eight'],
      ['an earlier stash, dropped', 'one two three four MINE five six seven eight'],
      ['a pull that renames an edited file', 'one THEIRS two three four MINE five six seven eight'],
    ]) {
      it(`a revert after ${name} leaves everyone else's lines`, async () => {
        const w = await after(CASES[name]);
        await w.sync();
        w.api.revert({ session: 'a' }, [], w.api.planRevert({ session: 'a' }, []));
        assert.equal(w.onDisk(existsSync(w.file('f')) ? 'f' : 'z'), asLines(expected));
      });
    }

    it('a revert after a hard reset of a renamed file leaves one copy of it', async () => {
      const w = await after(CASES['a hard reset of a file that was renamed in a commit and since']);
      await w.sync();
      w.api.revert({ session: 'a' }, [], w.api.planRevert({ session: 'a' }, []));
      assert.deepEqual(
        ['f', 'y', 'z'].filter((name) => existsSync(w.file(name))).map((name) => w.onDisk(name)),
        [asLines('one THEIRS two three four MINE five six seven eight')],
      );
    });

    it('a rebase onto a rename leaves the session no receipt of its own', async () => {
      const receipts = await (await after(CASES['a rebase onto a rename'])).receipts('a');
      assert.deepEqual(new Set(receipts.map(({ gitOperation }) => gitOperation !== null)), new Set([true]));
    });

    it('a stash of a squashed merge leaves the session no receipt of its own', async () => {
      const w = await after([`${upstream()}; git merge -q --squash up`, 'git stash -q']);
      assert.deepEqual(
        (await w.receipts('a')).map(({ gitOperation }) => gitOperation),
        ['stash'],
      );
    });

    it('a file that a stash also holds is renamed, not stashed and written anew', async () => {
      const prepare = 'printf "%s\\n" red green blue > y; git stash -q -u; git stash apply';
      const w = await after([prepare, `mv y z; ${above('blue', 'OWN', 'z')}`]);
      assert.equal(await ownLines(w), '+OWN');
    });

    it('a revert gives a pulled file the name that it came with', async () => {
      const w = await after(CASES['a pulled file that it renames and edits']);
      await w.sync();
      w.api.revert({ session: 'a' }, [], w.api.planRevert({ session: 'a' }, []));
      assert.deepEqual(
        [w.onDisk('y'), existsSync(w.file('z'))],
        [asLines('red green blue white black'), false],
      );
    });
  });
}
