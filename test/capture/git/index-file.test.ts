import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Git } from '../../../src/capture/folders/git';
import { readingRules } from '../../../src/capture/folders/reading-rules';
import { namesChangedSince, plainIndexEntries } from '../../../src/capture/git/index-file';
import { sandbox } from '../../support/sandbox';
import { onPosix } from '../../support/skipping';

/** The made-up entries fill several pieces of reading, with names of every padding. */
const FILES = `mkdir d; echo 1 > a; echo 22 > d/a; echo 333 > é; ln -s a z; chmod +x d/a; touch -t 202001010000 a d/a é
  git add -A; id=$(git rev-parse :a); seq 4000 | awk -v id=$id '{ printf "100644 %s\\tm/%0" $1 % 9 + 1 "d\\n", id, $1 }' | git update-index --index-info`;

function indexed(format = 'sha1') {
  const { project, env, store, home } = sandbox();
  const run = (command) => execFileSync('sh', ['-ec', command], { cwd: project, env, stdio: 'pipe' });
  run(`git init -q --template= --object-format=${format}; ${FILES}`);
  const git = () => new Git(project, { ...readingRules(store, 1e6), home, env });
  return { run, git, project, index: join(project, '.git', 'index') };
}

onPosix("reading git's index", () => {
  for (const [format, idBytes] of Object.entries({ sha1: 20, sha256: 32 }))
    it(`gives what git gives, with ${format}`, () => {
      const { run, git, index } = indexed(format);
      for (const command of [':', 'touch b; git add -N b']) {
        run(command);
        const all = git().records(['ls-files', '-z']);
        const plain = all.filter((name) => name !== 'b').reverse();
        const byGit = git().indexEntries(all, null);
        byGit.delete('b');
        assert.deepEqual(plainIndexEntries(index, plain, idBytes), byGit);
        assert.deepEqual(namesChangedSince(index, 0, idBytes), all);
      }
    });

  it('leaves to git what is not plain', () => {
    const { run, index } = indexed();
    const isRead = (name) => plainIndexEntries(index, ['z', name], 20) !== undefined;
    run('touch b; git add -N b; git update-index --assume-unchanged a');
    assert.deepEqual(['d/a', 'a', 'b', 'd', 'none'].filter(isRead), ['d/a']);
    const whole = readFileSync(index);
    for (const spoil of [
      () => writeFileSync(index, whole.subarray(0, 200_000)),
      () => run('rm .git/index'),
      () => run('git update-index --index-version 4'),
      () => run('git update-index --split-index'),
    ]) {
      writeFileSync(index, whole);
      spoil();
      assert.deepEqual([isRead('d/a'), namesChangedSince(index, 0, 20)], [false, undefined]);
    }
  });

  it('names the files that changed since a time, and those of which git has noted nothing', () => {
    const { index, project } = indexed();
    const real = (time) => namesChangedSince(index, time, 20).filter((name) => /^(a|d\/a|m\/01)$/.test(name));
    assert.deepEqual(real(statSync(join(project, 'a')).ctimeMs - 1), ['a', 'd/a', 'm/01']);
    assert.deepEqual(real(Date.now() + 2000), ['m/01']);
  });
});
