import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { COMMIT, INIT, onPosix } from '../../capture/workplace';
import { Story } from '../../ledger/story';
import { put } from '../../recorder/recording';
import { text, treeOf } from '../desk';
import { BASE, Checkout } from './checkout';

const EDITED = 'one alpha two three four five';
const LONG_AGO = 'export GIT_COMMITTER_DATE=2001-01-01T00:00:00';
const REMOTE = 'git init -q --bare --template= ../remote; git remote add origin ../remote';

async function edited(words = EDITED) {
  const c = new Checkout();
  await c.write('a', words);
  return c;
}

onPosix("a file's fate", () => {
  const afterwards = {
    nothing: [':', 'pending waiting'],
    staging: ['git add f', 'pending waiting'],
    'staging, and restoring the working file': ['git add f; git show HEAD:f > f', 'pending waiting'],
    'a commit': [COMMIT, 'committed'],
    'a commit of another file': ['echo x > g; git add g; git commit -qm g', 'pending waiting'],
    'a commit that is dated long ago': [`${LONG_AGO}; ${COMMIT}`, 'committed'],
    'a stash': ['git stash -q', 'stashed'],
    'a stash that comes back': ['git stash -q; git stash pop -q', 'pending waiting'],
    'a stash that is dropped': ['git stash -q; git stash drop -q', 'undone'],
    'a stash that is applied and committed': [`git stash -q; git stash apply -q; ${COMMIT}`, 'committed'],
    'a checkout of the file': ['git checkout f', 'undone'],
    'a soft reset': [`${COMMIT}; git reset -q --soft HEAD~1`, 'pending waiting'],
    'a hard reset': [`${COMMIT}; git reset -q --hard HEAD~1`, 'undone'],
    'a commit on a branch that is left': [
      `git checkout -qb side; ${COMMIT}; git checkout -q main`,
      'committed',
    ],
    'a commit that only a tag reaches': [`${COMMIT}; git tag v1; git reset -q --hard HEAD~1`, 'committed'],
    'a commit on a detached HEAD': [`git checkout -q --detach; ${COMMIT}`, 'committed'],
    'a branch that is deleted': [
      `git checkout -qb side; ${COMMIT}; git checkout -q main; git branch -qD side`,
      'undone',
    ],
    'a commit that is reverted': [`${COMMIT}; git revert --no-edit HEAD`, 'committed'],
    'a rename': ['mv f g', 'pending waiting'],
    'a rename that is committed alone': ['git mv f g; git commit -qm moved', 'pending waiting'],
    'a rename that is stashed as untracked': ['mv f g; git stash -q -u', 'stashed'],
    'a rename and a commit': [`mv f g; ${COMMIT}`, 'committed'],
    'deleting the file': ['rm f', 'undone'],
    'removing the repository and the files': ['cd ..; rm -rf project', 'unknown'],
  };
  for (const [change, words] of Object.entries({ adds: EDITED, removes: 'one three four five' })) {
    for (const [name, [command, expected]] of Object.entries(afterwards)) {
      it(`is ${expected} if a session ${change} a line, after ${name}`, async () => {
        const c = await edited(words);
        assert.equal(await c.fate('a'), 'pending waiting');
        c.run(command);
        assert.equal(await c.fate('a'), expected);
      });
    }
  }

  it('names the commits that hold it through an amend, a rebase and a squash', async () => {
    const c = await edited();
    const commits = async () => (await c.row('a')).commits;
    c.run(`git checkout -qb side; ${COMMIT}`);
    assert.deepEqual(await commits(), [c.head()]);
    c.run('echo six >> f; git commit -qa --amend -m amended');
    assert.deepEqual(await commits(), [c.head()]);
    c.run(`git checkout -q main; (echo zero; cat f) > g; mv g f; ${COMMIT}; git rebase -q main side`);
    assert.deepEqual(await commits(), [c.head('side')]);
    c.run('git checkout -q main; git merge -q --squash side');
    assert.equal(await c.fate('a'), 'pending waiting');
    c.run('git commit -qm squashed; git branch -qD side');
    assert.deepEqual([await c.fate('a'), await commits()], ['committed', [c.head()]]);
  });

  it('counts a merge only for the lines that were written in it', async () => {
    const c = await edited();
    c.run(`git checkout -qb side; ${COMMIT}; git checkout -q main`);
    await c.write(null, 'one mine two three four five');
    c.run(`${COMMIT}; ! git merge -q side`);
    await c.write('b', 'one mine alpha joined two three four five');
    c.run(COMMIT);
    assert.deepEqual(
      [(await c.row('a')).commits, (await c.row('b')).commits],
      [[c.head('side')], [c.head()]],
    );
    assert.equal(await c.fate('b'), 'committed');
  });

  it('names the root that replaced it, until that is reverted', async () => {
    const c = await edited('one alpha three four five');
    await c.write('b', 'one beta three four five');
    assert.deepEqual([await c.fate('a'), await c.fate('b')], ['overwritten by b', 'pending waiting']);
    assert.deepEqual(await c.status(), { f: 'b +1 -1' });
    await c.revert({ session: 'b' });
    assert.deepEqual([await c.fate('a'), await c.fate('b')], ['pending waiting', 'undone']);
    assert.deepEqual(await c.status(), { f: 'a +1 -1' });
    await c.revert({ session: 'a' });
    assert.equal(await c.fate('a'), 'undone');
  });

  it('is undone if the person or the session replaced it', async () => {
    const c = await edited('one alpha three four five');
    await c.write(null, 'one mine three four five');
    assert.deepEqual([await c.fate('a'), await c.status()], ['undone', { f: 'you +1 -1' }]);
    assert.equal((await c.row('a')).changedBy, 'you');
    await c.write('b', 'one mine three beta four five');
    await c.write('b', 'one mine three four five');
    assert.equal(await c.fate('b'), 'undone');
    assert.equal(c.nativeId((await c.row('a')).changedBy.id), 'b');
  });

  for (const undo of ['git checkout .', 'cp ../f ../g .']) {
    it(`is undone for a formatter's run that is taken back with ${undo}`, async () => {
      const c = new Checkout({ f: text(BASE), g: 'x = 1\n}\n' });
      await c.shell('a', "cp f g ..; for n in f g; do sed 's/^/  /' ../$n > $n; done");
      await c.shell('a', undo);
      assert.deepEqual(
        [await c.fate('a'), await c.fate('a', 'g'), await c.status()],
        ['undone', 'undone', {}],
      );
    });
  }

  const wholeFiles = {
    'an empty file': ['touch new', 'new'],
    'a binary file': ["printf '\\0new' > logo", 'logo'],
    'a deletion': ['rm f', 'f'],
    'a rename': ['mv f g', 'g'],
    'a mode': ['chmod +x f', 'f'],
    'a link': ['ln -s f link', 'link'],
    'line endings': ['awk \'{ print $0 "\\r" }\' f > ../f; cat ../f > f', 'f'],
  };
  for (const [name, [command, file]] of Object.entries(wholeFiles)) {
    it(`follows ${name} into a stash and a commit`, async () => {
      const c = new Checkout({ f: text(BASE), logo: '\0old' });
      await c.shell('a', command);
      assert.equal(await c.fate('a', file), 'pending waiting');
      assert.match(Object.values(await c.status()).join(';'), /^a \+\d+ -\d+$/);
      const changed = treeOf(c.project);
      put(c.file('../patch'), c.api.patch({ session: 'a' }, c.project, 'pending').bytes);
      c.run('git stash -q -u');
      assert.equal(await c.fate('a', file), 'stashed');
      c.run(`git stash drop -q; git apply --whitespace=nowarn ../patch; ${COMMIT}`);
      assert.deepEqual(treeOf(c.project), changed);
      assert.deepEqual(
        [await c.fate('a', file), (await c.row('a', file)).commits],
        ['committed', [c.head()]],
      );
    });
  }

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

  for (const conversion of ['git config core.autocrlf true', "echo '* text eol=crlf' > .gitattributes"]) {
    it(`ignores the line endings that ${conversion} converts`, async () => {
      const c = new Checkout({ f: text(BASE, '\r\n') }, `git init -q --template=; ${conversion}; ${COMMIT}`);
      await c.edit('a', 'f', text(EDITED, '\r\n'));
      assert.deepEqual([await c.status(), await c.patchLines('a', 'pending')], [{ f: 'a +1 -0' }, '+alpha']);
      assert.equal(await c.leftSide('a'), BASE.replaceAll(' ', '\r '));
      c.run(COMMIT);
      assert.equal(await c.fate('a'), 'committed');
    });
  }

  it("runs none of a repository's filters or monitors, writes nothing in .git, and says what it cannot know", async () => {
    const c = new Checkout(
      { f: text(BASE), '.gitattributes': 'f filter=rot\n' },
      `git init -q --template=; git config filter.rot.clean 'touch ../ran; tr a-z b-za'; ${COMMIT}`,
    );
    await c.write('a', EDITED);
    c.run("git config core.fsmonitor 'touch ../ran'; rm ../ran; cp -R .git ../before");
    assert.deepEqual([await c.fate('a'), c.api.status(c.project).files[0].unknown.length], ['unknown', 1]);
    c.run('diff -r .git ../before');
    assert.ok(!existsSync(c.file('../ran')));
    c.run(`git config --unset core.fsmonitor; touch -t 200101010000 f; ${COMMIT}`);
    assert.equal(await c.fate('a'), 'committed');
  });

  it('is pending before the first commit, outside git and in an ignored file, for as long as it is in the file', async () => {
    for (const setUp of ['git init -q --template=', ':', `echo f > .gitignore; ${INIT}`]) {
      const c = new Checkout({ f: text(BASE) }, setUp);
      await c.write('a', EDITED);
      assert.deepEqual([await c.fate('a'), await c.leftSide('a')], ['pending waiting', BASE], setUp);
      await c.write(null, BASE);
      assert.equal(await c.fate('a'), 'undone', setUp);
    }
  });

  it('is told for old and new sessions alike in a file with a large history', async () => {
    const long = 'x'.repeat(1024 * 1024);
    const c = new Checkout({ f: text(long) });
    const sessions = Array.from({ length: 12 }, (_, number) => `s${number}`);
    for (const [at, who] of sessions.entries())
      await c.write(who, [long, ...sessions.slice(0, at + 1)].join(' '));
    for (const who of ['s11', 's0', 's7']) assert.equal(await c.patchLines(who, 'pending'), `+${who}`);
    assert.equal(await c.blame(), ['-', ...sessions].join(' '));
  });

  it('is unknown for a secret', async () => {
    const c = new Checkout();
    await c.write('a', 'TOKEN=1', '.env');
    assert.equal(await c.fate('a', '.env'), 'unknown');
    assert.deepEqual(
      c.api.status(c.project).files[0].unknown.map(({ id }) => c.nativeId(id)),
      ['a'],
    );
  });

  it('is not looked up for a received event, unless the person has its folder open', async () => {
    const c = new Checkout();
    await c.write(null, EDITED);
    const story = new Story(c.project);
    await story.import(story.start('a'), story.edit('a', c.file('f'), text(BASE), text(EDITED)));
    const fate = () => story.api.files('a').files[0].fate;
    assert.equal(fate(), 'unknown');
    story.api.lookAgain([c.project]);
    assert.equal(fate(), 'pending');
    c.run(`ln -s project ../link; ${COMMIT}`);
    story.api.lookAgain([c.file('../link')]);
    assert.equal(fate(), 'committed');
  });
});

onPosix('work in a worktree', () => {
  async function inWorktree(folder) {
    const c = new Checkout(
      undefined,
      `echo .trees > .gitignore; ${INIT}; git worktree add -q -b side ${folder}`,
    );
    await c.write('a', EDITED, `${folder}/f`, { cwd: c.file(folder) });
    return c;
  }

  for (const folder of ['../side', '.trees/side']) {
    it(`is followed into the main checkout when ${folder} is gone before anybody looks`, async () => {
      const c = await inWorktree(folder);
      c.run(
        `cd ${folder}; ${COMMIT}; cd -; git worktree remove ${folder}; git merge -q side; git branch -qd side`,
      );
      assert.deepEqual([await c.fate('a', `${folder}/f`), await c.blame()], ['committed', '- a - - - -']);
      assert.deepEqual([c.api.session('a').branch, c.api.summary('a').fates.commits], ['side', [c.head()]]);
      const { stdout, stderr } = c.cli(['diff', 'a']);
      assert.deepEqual([stdout.split('\n', 1)[0], stderr], ['diff --git a/f b/f', '']);
      assert.equal(c.api.fileHistory([c.file('f')]).length, 1);
    });
  }

  it('is pending there alone, keeps its author in a second worktree, and is undone with its worktree', async () => {
    const c = await inWorktree('../side');
    assert.deepEqual([await c.status(), await c.status(c.file('../side'))], [{}, { f: 'a +1 -0' }]);
    c.run(`cd ../side; ${COMMIT}; git worktree add -q -b third ../third`);
    assert.equal(await c.blame('../third/f'), '- a - - - -');
    c.run('git worktree remove ../side; git worktree remove ../third; git branch -qD side third');
    assert.equal(await c.fate('a', '../side/f'), 'undone');
  });

  it('is unknown, and not undone, when the worktree is moved to where we may not look', async () => {
    const c = await inWorktree('../side');
    c.run('git worktree move ../side ../moved');
    assert.equal(await c.fate('a', '../side/f'), 'unknown');
    c.api.lookAgain([c.file('../moved')]);
    assert.equal(await c.fate('a', '../side/f'), 'pending waiting');
  });

  it('is pending in the main checkout after a squash that is not committed', async () => {
    const c = await inWorktree('../side');
    c.run(`cd ../side; ${COMMIT}; cd -; git merge -q --squash side`);
    c.api.lookAgain([c.project]);
    assert.deepEqual(
      [(await c.row('a', '../side/f')).pending.path, await c.status()],
      [c.file('f'), { f: 'a +1 -0' }],
    );
    assert.equal(await c.patchLines('a', 'pending'), '+alpha');
  });
});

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
