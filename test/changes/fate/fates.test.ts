import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { COMMIT, INIT } from '../../capture/workplace';
import { Story } from '../../ledger/story';
import { put } from '../../recorder/recording';
import { onPosix } from '../../support/skipping';
import { text, treeOf } from '../desk';
import { BASE, Checkout, EDITED, edited, LONG_AGO } from './checkout';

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
