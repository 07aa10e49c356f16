import assert from 'node:assert/strict';
import { COMMIT } from '../../capture/workplace';
import { put } from '../../recorder/recording';
import { onPosix } from '../../support/skipping';
import { BASE, Checkout } from '../fate/checkout';

onPosix("a line's author", () => {
  it('comes back with the line after a revert', async () => {
    const c = new Checkout();
    await c.write('a', 'one alpha three four five');
    await c.write('b', 'one beta three four five');
    await c.revert({ session: 'b' });
    assert.equal(await c.blame(), '- a - - -');
  });

  it('stays through a formatter, which owns the lines from then on', async () => {
    const c = new Checkout({ f: "let old='x'\n" });
    await c.edit('a', 'f', "let old='x'\ncall('first',second)\nlet n=1\n");
    await c.edit('fmt', 'f', 'let old = "x";\ncall(\n  "first",\n  second,\n);\nlet n = 2;\n');
    assert.equal(await c.blame(), '-/fmt a/fmt a/fmt a/fmt a/fmt fmt');
    const { lines } = c.json(['blame', 'f']);
    assert.deepEqual(
      [c.nativeId(lines[1].root), c.nativeId(lines[1].owner.root), lines[5].owner],
      ['a', 'fmt', null],
    );
    put(c.file('f'), 'let old = "x";\ncall("first", second);\nlet n = 2;\n');
    assert.equal(await c.blame(), '-/fmt a/- fmt');
  });

  it('stays when a commit hook formats the work of a worktree before it is merged', async () => {
    const c = new Checkout();
    c.run('git worktree add -q -b side ../side');
    await c.write('a', `${BASE} call(x,y)`, '../side/f');
    c.run(`cd ../side; sed 's/,/, /' f > g; mv g f; ${COMMIT}; cd -; git merge -q side`);
    assert.equal(await c.blame(), '- - - - - a/-');
  });

  it('is found for an accented line in a Latin-1 file, and after the person renames it', async () => {
    const c = new Checkout({ f: 'caf\xe9\none\ntwo\n' });
    await c.edit('a', 'f', Buffer.from('caf\xe9\none\ntwo\nth\xe9\n', 'latin1'));
    assert.equal(await c.blame(), '- - - a');
    c.run(`${COMMIT}; git mv f g`);
    assert.equal(await c.blame('g'), '- - - a');
    c.run(`${COMMIT}; for n in $(seq 101); do git commit -q --allow-empty -m $n; done`);
    assert.equal(await c.blame('g'), '- - - a');
  });

  it('stays when a rebase swaps the lines that two sessions added at one place', async () => {
    const c = new Checkout();
    await c.write('a', 'one alpha two three four five');
    await c.write('b', 'one alpha beta two three four five');
    await c.write(null, 'one beta alpha two three four five');
    assert.match(await c.blame(), /^- b(\/-)? a(\/-)? - - - -$/);
  });

  it("stays when another session's command picks the line from a branch", async () => {
    const c = new Checkout();
    await c.write('a', `${BASE} alpha`);
    c.run(`git checkout -qb side; ${COMMIT}; git checkout -q main`);
    await c.shell('b', 'git checkout side -- f');
    assert.equal(await c.blame(), '- - - - - a/b');
  });

  it('is not an agent whose lost line the person happens to type elsewhere', async () => {
    const c = new Checkout();
    await c.write('a', 'one return two three four five');
    await c.revert();
    await c.write(null, 'one two three four five return');
    assert.deepEqual([await c.blame(), await c.fate('a')], ['- - - - - -', 'undone']);
  });
});
