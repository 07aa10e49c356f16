/** `commit` among git's hooks, locks and unfinished operations. */
import assert from 'node:assert/strict';
import { COMMIT } from '../../capture/workplace';
import { onPosix } from '../../support/skipping';
import { text } from '../desk';
import { BASE } from '../fate/checkout';
import { commitFreely, Committer, FORMAT_BOTH, twoSessions } from './committer';

const stateOf = (c) => [c.head(), c.run('git ls-files --stage'), c.leftovers()];

const stageOutputOf = (command) =>
  `git update-index --cacheinfo 100644,$(${command} | git hash-object -w --stdin),f`;

onPosix('a commit among git', () => {
  for (const operation of ['merge', 'rebase', 'cherry-pick']) {
    it(`is refused during a ${operation}`, async () => {
      const c = new Committer();
      c.run(`git checkout -q -b side; echo 1 > g; ${COMMIT}; git checkout -q main; echo 2 > g; ${COMMIT}`);
      c.run(`git ${operation} side || git add g`);
      await c.write('a', `A ${BASE}`);
      const before = stateOf(c);
      for (const verb of ['stage', 'commit'])
        await assert.rejects(c[verb](), new RegExp(`A ${operation} is in progress`));
      assert.deepEqual(stateOf(c), before);
    });
  }

  it("waits for a locked index, and leaves another's lock alone", async () => {
    const c = await twoSessions();
    c.run(': > .git/index.lock');
    await assert.rejects(c.commit(), /The index is locked/);
    assert.deepEqual([c.leftovers(), c.words()], [['index.lock'], BASE]);
    c.run('(sleep 0.5; rm .git/index.lock) >/dev/null 2>&1 &');
    assert.equal((await c.commit()).outcome.kind, 'committed');
  });

  it('runs the hooks on its own lines, with the index locked', async () => {
    const c = await twoSessions();
    c.gitHook('pre-commit', 'test -e .git/index.lock && git show :f > .git/seen');
    c.gitHook('commit-msg', 'echo Checked >> "$1"');
    await c.commit();
    assert.equal(c.onDisk('.git/seen'), text(`alpha ${BASE}`));
    assert.match(c.run('git log -1 --format=%B'), /Checked/);
  });

  it('changes nothing if a hook refuses, and gives its output', async () => {
    const c = await twoSessions();
    c.gitHook('pre-commit', 'echo Too ugly; exit 1');
    const before = stateOf(c);
    const { outcome, output } = await c.commit();
    assert.deepEqual([outcome.kind, output, stateOf(c)], ['refused', 'Too ugly\n', before]);
  });

  it('keeps a commit that moved HEAD while the hooks ran', async () => {
    const c = await twoSessions();
    c.gitHook('pre-commit', 'git update-ref HEAD $(git commit-tree -p HEAD -m Other HEAD^{tree})');
    assert.match((await c.commit()).outcome.reason, /HEAD moved/);
    assert.deepEqual([c.run('git log -1 --format=%s'), c.words('')], ['Other\n', BASE]);
  });

  it('is taken back if HEAD moved just before git began', async () => {
    const c = await twoSessions();
    const other = c
      .run('echo 1 > g; git add g; git commit -q -m Other; git rev-parse HEAD; git reset -q HEAD~')
      .trim();
    c.gitHook('post-index-change', `case $GIT_INDEX_FILE in */index) git update-ref HEAD ${other};; esac`);
    assert.match((await c.commit()).outcome.reason, /HEAD moved meanwhile, so the commit was taken back/);
    assert.equal(c.head(), other);
  });

  for (const [what, script] of [
    ['the whole file', 'git add f'],
    ['the whole file after formatting it', 'tr a-z A-Z < f > .git/new; cat .git/new > f; git add f'],
    ["the person's file", 'git add mine'],
    ['a submodule', 'git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),sub'],
  ]) {
    it(`is taken back if a hook adds ${what}`, async () => {
      const c = await twoSessions();
      c.run('echo mine > mine');
      c.gitHook('pre-commit', script);
      const before = stateOf(c);
      assert.match(
        (await commitFreely(c)).outcome.reason,
        /somebody else's changes of (f|mine|sub) .* taken back/,
      );
      assert.deepEqual(stateOf(c), before);
    });
  }

  it('is taken back if it was the first', async () => {
    const c = new Committer({ mine: 'x\n' }, 'git init -q --template=');
    await c.write('a', 'A');
    c.gitHook('pre-commit', 'git add -A');
    assert.equal((await c.commit()).outcome.kind, 'refused');
    assert.deepEqual([c.run('git rev-list --all'), c.short()], ['', ['?? f', '?? mine']]);
  });

  it('stands if a hook formats only its own lines or writes a file of its own, and the index follows', async () => {
    const c = await twoSessions();
    await c.write('a', 'whole', 'g');
    c.gitHook('pre-commit', `${FORMAT_BOTH}; echo WHOLE > g; echo 1 > version; git add g version`);
    assert.deepEqual((await commitFreely(c)).damaged, []);
    assert.deepEqual([c.words(), c.words('HEAD', 'g'), c.short()], [`alpha; ${BASE}`, 'WHOLE', [' M f']]);
  });

  it("brings the index in line with a hook's own later commit", async () => {
    const c = await twoSessions();
    c.gitHook('post-commit', '[ -e log ] && exit; echo 1 > log; git add log; git commit -q -m Log');
    const { outcome } = await commitFreely(c);
    assert.deepEqual([outcome.commit, c.short()], [c.run('git rev-parse HEAD~').trim(), [' M f']]);
  });

  it('keeps what else is staged in a file that a hook formats', async () => {
    const c = await twoSessions();
    await c.stage('b');
    c.gitHook('pre-commit', FORMAT_BOTH);
    await commitFreely(c);
    assert.deepEqual([c.words(), c.words('')], [`alpha; ${BASE}`, `alpha; ${BASE} beta`]);
  });

  for (const [what, base, theirs] of [
    ['an operator', 'a > b', 'a <= b'],
    ['the order of words', 'a - b', 'b - a'],
    ['a removal', 'a\nb', 'a'],
  ]) {
    it(`is taken back if a hook formats and adds another's change of ${what}`, async () => {
      const c = new Committer({ f: `${base}\n${text(BASE)}` });
      await c.edit('a', 'f', `${base}\n${text(BASE)}new  one\n`);
      await c.edit('b', 'f', `${theirs}\n${text(BASE)}new  one\n`);
      c.gitHook('pre-commit', stageOutputOf(`sed 's/  / /' f`));
      assert.match((await c.commit()).outcome.reason, /somebody else's changes of f/);
    });
  }

  it("stands if a hook gives its lines a word that another's line has too", async () => {
    const c = new Committer();
    await c.edit('a', 'f', `${text(BASE)}var a = 1;\n`);
    await c.edit('b', 'f', `const z = 0;\n${text(BASE)}var a = 1;\n`);
    c.gitHook('pre-commit', stageOutputOf(`git show :f | sed 's/^var /const /'`));
    await c.commit();
    assert.equal(c.words(), `${BASE} const a = 1;`);
  });
});
