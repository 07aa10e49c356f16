import assert from 'node:assert/strict';
import { onPosix } from '../../support/skipping';
import { COMMIT, NONE, repository } from '../workplace';

/** The branch `other` changes `f`, adds `added` and removes `removed`. */
const withBranch = (setUp = ':') =>
  repository(
    { f: 'main', removed: 'r', own: '0' },
    `git checkout -q -b other; printf other > f; printf a > added; rm removed; ${COMMIT}; git checkout -q main; ${setUp}`,
  );

const arrived = (operation) => [
  ['added', NONE, 'a', operation],
  ['f', 'main', 'other', operation],
  ['removed', 'r', NONE, operation],
];

onPosix('git operations inside a call', () => {
  it("case 5: 500 files pulled between calls are nobody's, and a checkout of them is one operation", async () => {
    const w = repository(
      { own: '0' },
      `git branch before; git checkout -q -b upstream; for n in $(seq 500); do echo $n > f$n; done; ${COMMIT}
       git checkout -q main`,
    );
    await w.shell('a', 'true');
    w.run('git pull -q --ff-only . upstream');
    await w.shell('a', 'true');
    await w.expect([]);

    await w.shell('a', 'git checkout -q before; printf 1 > own');
    const { files, gitOperations, totals } = await w.files();
    assert.deepEqual(
      files.map(({ path }) => path),
      [w.file('own')],
    );
    assert.deepEqual(
      gitOperations.map(({ operation, files }) => [operation, files]),
      [['checkout', 500]],
    );
    assert.partialDeepStrictEqual(totals, { files: 1, added: 1, removed: 1 });
  });

  for (const [operation, command, setUp] of [
    ['checkout', 'git switch -q other'],
    ['pull', 'git pull -q --ff-only . other'],
    ['pull', 'git pull -q --rebase . other', `printf x > mine; ${COMMIT}`],
    ['merge', 'git merge -q --no-edit other', `printf x > mine; ${COMMIT}`],
    ['rebase', 'git rebase -q other', `printf x > mine; ${COMMIT}`],
    ['reset', 'git reset -q --hard other'],
    ['cherry-pick', 'git cherry-pick other'],
  ]) {
    it(`marks the files of ${command}, and not the call's own edit`, async () => {
      const w = withBranch(setUp);
      await w.shell('a', `${command}; printf 1 > own; ${COMMIT}`);
      await w.expect(arrived(operation).toSpliced(2, 0, ['own', '0', '1']));
    });
  }

  it('counts a file that a checkout renames once', async () => {
    const w = repository(
      { old: 'text' },
      `git checkout -q -b other; git mv old new; ${COMMIT}; git checkout -q main`,
    );
    await w.shell('a', 'git checkout -q other');
    const { gitOperations } = await w.files();
    assert.deepEqual(
      gitOperations.map(({ files }) => files),
      [1],
    );
  });

  it('marks a stash and its pop, untracked files included', async () => {
    const w = repository({ f: 'head', own: '0' }, 'printf mine > f; printf n > note');
    await w.shell('a', 'git stash -q -u');
    await w.shell('a', 'git stash pop -q; printf 1 > own');
    await w.expect([
      ['f', 'mine', 'head', 'stash'],
      ['f', 'head', 'mine', 'stash'],
      ['note', 'n', NONE, 'stash'],
      ['note', NONE, 'n', 'stash'],
      ['own', '0', '1'],
    ]);
  });

  it('does not mark what the call committed before it stashed the rest', async () => {
    const w = repository({ f: 'head', own: '0' }, 'printf mine > f');
    await w.shell('a', 'printf 1 > own; git commit -q -m own own; git stash -q');
    await w.expect([
      ['f', 'mine', 'head', 'stash'],
      ['own', '0', '1'],
    ]);
  });

  it('splits a file that the call edits before or after a checkout', async () => {
    const w = withBranch();
    await w.shell('a', `printf early > f; ${COMMIT}; git checkout -q other; printf late > f`);
    assert.deepEqual(
      (await w.changes()).filter(([name]) => name === 'f'),
      [
        ['f', 'main', 'early'],
        ['f', 'early', 'other', 'checkout'],
        ['f', 'other', 'late'],
      ],
    );
  });

  it('leaves the call its resolution of a conflict', async () => {
    const w = withBranch(`printf mine > f; ${COMMIT}; git rebase -q other || :`);
    const conflict = w.onDisk('f');
    await w.shell('a', 'printf both > f; git add f; GIT_EDITOR=true git rebase --continue');
    await w.expect([['f', conflict, 'both']]);
  });

  it('marks a checkout that converts line endings', async () => {
    const w = repository(
      { f: 'one\n' },
      `git branch old; echo two > f; ${COMMIT}; git config core.autocrlf true`,
    );
    await w.shell('a', 'git checkout -q old');
    await w.expect([['f', 'two\n', 'one\r\n', 'checkout']]);
  });
});
