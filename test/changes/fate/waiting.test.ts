import assert from 'node:assert/strict';
import { COMMIT } from '../../capture/workplace';
import { put } from '../../recorder/recording';
import { onPosix } from '../../support/skipping';
import { BASE, Checkout } from './checkout';

onPosix('a pending diff', () => {
  it("takes out one root's lines and leaves everybody else's, also among neighbours", async () => {
    const c = new Checkout();
    await c.write('a', 'one A2 three four five');
    await c.write('b', 'one A2 B3 four five');
    await c.write(null, 'one A2 B3 mine five');
    await c.write('a', 'one A2 B3 mine');
    assert.deepEqual(await c.status(), { f: 'a +1 -2, b +1 -1, you +1 -1' });
    assert.deepEqual(
      [await c.leftSide('a'), await c.leftSide('b')],
      ['one two B3 mine five', 'one A2 three mine'],
    );
    assert.deepEqual(
      [await c.patchLines('a', 'pending'), await c.patchLines('b', 'pending')],
      ['-two +A2 -five', '-three +B3'],
    );
  });

  it('has no line that was committed or deleted since', async () => {
    const c = new Checkout();
    await c.write('a', `first ${BASE}`);
    c.run(COMMIT);
    await c.write('a', `first ${BASE} debug second`);
    await c.write(null, `first ${BASE} second`);
    assert.deepEqual(
      [await c.leftSide('a'), await c.patchLines('a', 'pending')],
      [`first ${BASE}`, '+second'],
    );
  });

  it('knows which of two equal lines is new', async () => {
    const c = new Checkout({ f: 'if\n}\nend\n' });
    await c.write('a', 'if } alpha } end');
    await c.write('b', 'if } alpha } beta } end');
    assert.deepEqual(
      [await c.status(), await c.leftSide('a')],
      [{ f: 'a +2 -0, b +2 -0' }, 'if } beta } end'],
    );
  });

  it('has nothing on the left of a new file, unless others have written in it', async () => {
    const c = new Checkout();
    await c.write('a', 'alpha', 'new');
    assert.equal(await c.leftSide('a', 'new'), '<absent>');
    await c.write('b', 'alpha beta', 'new');
    assert.deepEqual([await c.leftSide('a', 'new'), await c.leftSide('b', 'new')], ['beta', 'alpha']);
    await c.write('b', 'gamma beta', 'new');
    assert.equal(await c.fate('a', 'new'), 'overwritten by b');
  });

  it('leaves a line with its owner when another session backs it up and puts it back', async () => {
    const c = new Checkout();
    await c.write('a', `${BASE} alpha`);
    await c.write(null, `mine ${BASE} alpha`);
    await c.shell('b', 'git diff > ../patch; git checkout f');
    await c.shell('b', 'git apply ../patch');
    assert.deepEqual([await c.status(), await c.fate('b')], [{ f: 'a +1 -0, you +1 -0' }, 'undone']);
  });

  it('gives a line to the session that adds it again after committing its removal', async () => {
    const c = new Checkout();
    await c.write('a', 'one three four five');
    c.run(COMMIT);
    await c.write('a', BASE);
    assert.deepEqual(await c.status(), { f: 'a +1 -0' });
  });

  it('finds lines that were in a stash while the file had many other changes', async () => {
    const c = new Checkout();
    for (let count = 1; count <= 12; count++) await c.write('a', `alpha try${count} ${BASE}`);
    c.run('git stash -q');
    for (let count = 1; count <= 12; count++) await c.write('b', `${BASE} beta${count}`);
    c.run(`${COMMIT}; git stash pop -q`);
    assert.deepEqual(
      [await c.status(), await c.patchLines('a', 'pending')],
      [{ f: 'a +2 -0' }, '+alpha +try12'],
    );
  });
});

onPosix('a mark of review', () => {
  const tick = (c, file) => c.api.markReviewed({ session: 'a' }, [file], true);

  it('covers what was listed, and leaves only what is new in the diff', async () => {
    const c = new Checkout();
    await c.write('a', `first ${BASE}`);
    const listed = await c.row('a');
    await c.write('a', `first ${BASE} second`);
    assert.equal(await c.leftSide('a', 'f', { receipt: listed.newestReceipt }), `${BASE} second`);
    tick(c, listed);
    assert.deepEqual([await c.fate('a'), (await c.row('a')).reviewed], ['pending waiting', false]);
    assert.equal(await c.leftSide('a', 'f', { onlyUnreviewed: true }), `first ${BASE}`);
    assert.equal(await c.patchLines('a', 'unreviewed'), '+second');
    tick(c, await c.row('a'));
    assert.deepEqual(
      [await c.fate('a'), (await c.row('a')).reviewed, await c.patchLines('a', 'unreviewed')],
      ['pending', true, ''],
    );
    c.run(COMMIT);
    assert.equal((await c.row('a')).reviewed, true);
  });

  it("has a diff that shows an agent's unpushed lines beside the pending ones", async () => {
    const c = new Checkout();
    await c.shell('a', `echo committed >> f; ${COMMIT}`);
    await c.write('a', `pending ${BASE} committed`);
    assert.equal((await c.row('a')).unpushed, true);
    assert.deepEqual(
      [await c.leftSide('a'), await c.leftSide('a', 'f', { onlyUnreviewed: true })],
      [`${BASE} committed`, BASE],
    );
  });

  it('covers the whole change if it was made before marks had lines', async () => {
    const c = new Checkout();
    await c.write('a', `first ${BASE}`);
    await c.sync();
    const { ledger } = c.context;
    ledger.write(() => ledger.execute('INSERT INTO reviews (receipt_id) SELECT id FROM receipts'));
    await c.write('a', `first ${BASE} second`);
    assert.equal(await c.patchLines('a', 'unreviewed'), '+second');
  });

  it('does not cover a line of the same change that was out of sight', async () => {
    const c = new Checkout();
    await c.write('a', `seen ${BASE} unseen`);
    await c.write(null, `seen ${BASE}`);
    tick(c, await c.row('a'));
    assert.equal(await c.fate('a'), 'pending');
    await c.write(null, `seen ${BASE} unseen`);
    assert.deepEqual(
      [await c.fate('a'), await c.patchLines('a', 'unreviewed')],
      ['pending waiting', '+unseen'],
    );
  });
});

onPosix('erased work', () => {
  it("waits, with the change that shows it, when a session drops the person's line between two edits", async () => {
    const c = new Checkout();
    await c.write('a', `first ${BASE}`);
    await c.write(null, `first one mine two three four five`);
    await c.write('a', `first ${BASE} second`);
    const { erased } = await c.row('a');
    assert.equal(erased.whose, 'you');
    assert.match(c.read({ session: 'a', receipt: erased.receipt, side: 'before' }), /mine/);
    c.run(COMMIT);
    assert.equal(await c.fate('a'), 'committed waiting erased 1');
    c.api.markAllReviewed({ session: 'a' }, true);
    assert.equal(await c.fate('a'), 'committed');
  });

  it('waits until it is brought back', async () => {
    const c = new Checkout();
    await c.write('a', `${BASE} alpha`);
    await c.write(null, `mine ${BASE} alpha`);
    await c.shell('b', 'git reset -q --hard');
    assert.deepEqual([await c.fate('a'), await c.fate('b')], ['overwritten by b', 'undone waiting erased 2']);
    await c.revert({ session: 'b' });
    assert.deepEqual([await c.fate('a'), await c.fate('b')], ['pending waiting', 'undone']);
  });

  const harmless = {
    'edits it': (c) => c.edit('a', 'f', 'let limit = 20;\n'),
    'formats it': (c) => c.edit('a', 'f', 'let limit =\n  10\n'),
    'stashes it': (c) => c.shell('a', 'git stash -q; echo x > f'),
    'moves it to another file': async (c) => {
      await c.edit('a', 'f', '');
      await c.edit('a', 'g', 'let limit = 10;\n');
    },
    'removes it on a branch that is then deleted': async (c) => {
      c.run(`git checkout -qb side; ${COMMIT}`);
      await c.edit('a', 'f', '');
      c.run('git checkout -qf main; git branch -qD side');
    },
  };
  for (const [name, work] of Object.entries(harmless)) {
    it(`is not reported if a session ${name}`, async () => {
      const c = new Checkout({ f: '' });
      put(c.file('f'), 'let limit = 10;\n');
      await work(c);
      assert.equal((await c.row('a')).erased, null);
    });
  }
});

onPosix('a revert', () => {
  async function twoTurns() {
    const c = new Checkout();
    await c.prompt('a', 'p1', 'First');
    await c.write('a', `first ${BASE}`, 'f', { prompt_id: 'p1' });
    await c.prompt('a', 'p2', 'Second');
    await c.write('a', `first ${BASE} second`, 'f', { prompt_id: 'p2' });
    await c.sync();
    return { c, turns: c.api.turnGroups('a').map(({ turn }) => ({ turn })) };
  }

  it('of the second prompt is not reported on the first, and the patch says that it holds reverted lines', async () => {
    const { c, turns } = await twoTurns();
    await c.revert(turns[1]);
    const rows = [await c.row('a', 'f', turns[0]), await c.row('a', 'f', turns[1]), await c.row('a')];
    assert.deepEqual(
      rows.map(({ fate, revertedAt }) => [fate, revertedAt !== null]),
      [
        ['pending', false],
        ['undone', true],
        ['pending', false],
      ],
    );
    const warnings = (narrowing) => c.api.patch({ session: 'a', ...narrowing }, c.project).warnings;
    assert.deepEqual(
      [warnings(turns[0]), warnings({})],
      [[], [`${c.file('f')} holds lines that were reverted since.`]],
    );
  });

  it('leaves it to the person to remove the same line again', async () => {
    const c = new Checkout();
    await c.write('a', 'one three four five');
    await c.revert();
    await c.write(null, 'one three four five');
    assert.deepEqual([await c.status(), await c.fate('a')], [{ f: 'you +0 -1' }, 'undone']);
  });

  it('stays out of the diff and the patch when the session edits the file again', async () => {
    const { c, turns } = await twoTurns();
    await c.revert(turns[1]);
    await c.write('a', 'first one third two three four five');
    assert.equal(await c.patchLines('a', 'recorded'), '+first +third');
    await c.revert();
    await c.write('a', 'one two fourth three four five');
    const row = await c.row('a');
    assert.deepEqual(
      [await c.patchLines('a', 'recorded'), row.added, c.diffOf(row)[1]],
      ['+fourth', 1, c.onDisk('f')],
    );
    assert.deepEqual(c.api.patch({ session: 'a' }, c.project).warnings, []);
  });
});

onPosix('the overview', () => {
  const listed = async (c, limit = 25) => {
    await c.sync();
    c.api.lookAgain([c.project]);
    const { waiting, settled } = c.api.overview({ folders: [c.project], limit });
    return [waiting, settled].map((roots) => roots.map(({ session }) => session.nativeId).join(' '));
  };

  it('puts waiting roots apart, however old they are, and leaves out those that changed nothing', async () => {
    const c = new Checkout();
    await c.write('committer', 'committed', 'g');
    await c.shell('committer', COMMIT);
    await c.write('old', `${BASE} old`);
    await c.write('done', 'done', 'h');
    c.run('git add h; git commit -qm done');
    await c.shell('reader', 'cat f');
    assert.deepEqual(
      [await listed(c), await listed(c, 1)],
      [
        ['old committer', 'done'],
        ['old committer', 'done'],
      ],
    );
  });

  it('names both roots of a collision for as long as both run', async () => {
    const c = new Checkout();
    for (const who of ['a', 'b']) await c.prompt(who, 'p', 'Go');
    await c.write('a', `alpha ${BASE}`);
    await c.write('b', `alpha ${BASE} beta`);
    const others = async (who) => (await c.row(who)).collidesWith.map(({ id }) => c.nativeId(id));
    assert.deepEqual([await others('a'), await others('b')], [['b'], ['a']]);
    await c.hook('b', 'Stop');
    assert.deepEqual([await others('a'), await others('b')], [[], []]);
  });
});
