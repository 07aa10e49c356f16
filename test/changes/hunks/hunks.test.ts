import assert from 'node:assert/strict';
import { INIT } from '../../capture/workplace';
import { onPosix } from '../../support/skipping';
import { text } from '../desk';
import { BASE } from '../fate/checkout';
import { Review, reviewing } from './review';

onPosix("a session's hunks", () => {
  it("are its own lines, also where they touch another session's", async () => {
    const r = await reviewing('one alpha two THREE five');
    await r.write('b', 'one alpha beta two THREE five');
    assert.deepEqual(await r.hunks('a'), ['>alpha', 'three four>THREE']);
    assert.deepEqual(await r.hunks('b'), ['>beta']);
    assert.deepEqual((await r.waitingRoots()).sort(), ['a', 'b']);
  });

  it('follow unsaved changes, and leave out what is typed among them', async () => {
    const r = await reviewing('one alpha beta two three four');
    const unsaved = text('typed one alpha inside beta two three four');
    const found = await r.hunksOf('a', { unsaved });
    assert.deepEqual(
      found.map(({ start, end }) => [start, end]),
      [
        [2, 3],
        [4, 5],
        [8, 8],
      ],
    );
    assert.deepEqual(await r.hunks('a', { unsaved }), ['>alpha', '>beta', 'five>']);
  });

  it('include a removal between lines that the person had removed before', async () => {
    const r = new Review();
    await r.write(null, 'one three five');
    await r.write('a', 'one five');
    assert.deepEqual([await r.hunks('a'), await r.status()], [['three>'], { f: 'a +0 -1, you +0 -2' }]);
  });

  it('go back below a kept line when they removed an uncommitted line along with committed ones', async () => {
    const r = new Review();
    await r.write(null, `mine ${BASE}`);
    await r.write('a', `alpha mine ${BASE}`);
    await r.keep('a', 0);
    await r.write('a', 'alpha two three four five');
    await r.undoHunk('a', 0);
    assert.equal(r.onDisk('f'), text(`alpha mine ${BASE}`));
  });

  it("keep a replaced line with its replacement, between the person's removal and the person's line", async () => {
    const r = new Review();
    await r.write(null, 'one two three five mine');
    await r.write('a', 'one two three FIVE mine');
    await r.write('b', 'one two three FIVE beta mine');
    await r.write('a', 'one two three FIVE beta alpha mine');
    assert.deepEqual(await r.hunks('a'), ['five>FIVE', '>alpha']);
    await r.undoHunk('a', 0);
    assert.equal(r.onDisk('f'), text('one two three five beta alpha mine'));
  });

  it("bring back another's line whose replacement they took out again", async () => {
    const r = new Review();
    await r.write('b', `beta ${BASE}`);
    await r.write('a', `alpha ${BASE}`);
    await r.write('a', BASE);
    assert.deepEqual([(await r.row('a')).waiting, await r.hunks('a')], [true, ['beta>']]);
    await r.undoHunk('a', 0);
    assert.equal(r.onDisk('f'), text(`beta ${BASE}`));
  });

  it('end at the change that a diff was opened with', async () => {
    const r = await reviewing('one alpha two three four five');
    const { newestReceipt: receipt } = await r.row('a');
    await r.write('a', 'one alpha two three four five late');
    assert.deepEqual(await r.hunks('a', { receipt }), ['>alpha']);
  });

  it('include what the agent committed and nobody has pushed', async () => {
    const r = await reviewing('one alpha two three four five');
    await r.shell('a', 'git commit -qam work');
    assert.deepEqual(await r.hunks('a'), ['>alpha']);
    await r.keep('a', 0);
    assert.deepEqual([await r.fate('a'), await r.waitingRoots()], ['committed', []]);
  });

  it('say when they are staged or shared', async () => {
    const r = await reviewing('one alpha two three four five');
    r.run('git add f');
    const calls = [
      await r.begin('a', 'Bash', { command: 'make' }),
      await r.begin('b', 'Bash', { command: 'make' }),
    ];
    r.run('echo made >> f');
    for (const { end } of calls) await end();
    assert.deepEqual(
      (await r.hunksOf('a')).map(({ isStaged, isShared }) => [isStaged, isShared]),
      [
        [true, false],
        [false, true],
      ],
    );
  });

  it('are found under the name that the file has now, and outside git', async () => {
    const r = await reviewing('one alpha two three four five');
    r.run('mv f g');
    assert.deepEqual([await r.waitingRoots('f'), await r.waitingRoots('g')], [[], ['a']]);
    const plain = new Review({ f: text(BASE) }, ':');
    await plain.write('a', 'one TWO three four five');
    assert.deepEqual(await plain.hunks('a', { unsaved: text('top one TWO three four five') }), ['two>TWO']);
  });

  it('are none in a binary file', async () => {
    const r = new Review({ f: '\0old' });
    await r.edit('a', 'f', '\0new');
    assert.deepEqual(await r.hunks('a'), []);
  });
});

onPosix('keeping a hunk', () => {
  it('marks that hunk alone, and the file waits until all are kept', async () => {
    const r = await reviewing('ONE two three four');
    await r.keep('a', 0);
    assert.deepEqual([await r.hunks('a'), await r.fate('a')], [['five>'], 'pending waiting']);
    assert.equal(await r.leftSide('a', 'f', { onlyUnreviewed: true }), 'ONE two three four five');
    const all = await r.hunksOf('a', { onlyUnreviewed: false });
    assert.deepEqual(
      all.map(({ isReviewed }) => isReviewed),
      [true, false],
    );
    await r.keep('a', 0);
    assert.deepEqual([await r.hunks('a'), await r.fate('a'), await r.waitingRoots()], [[], 'pending', []]);
  });

  it('makes it the state that later changes are shown against, and undone to', async () => {
    const r = await reviewing('ONE two THREE four five');
    await r.keep('a', 0);
    await r.write('a', 'uno two tres four five');
    await r.write('a', 'uno two tres four five six');
    await r.keep('a', 2);
    assert.deepEqual(await r.hunks('a'), ['ONE>uno', 'three>tres']);
    assert.equal(await r.leftSide('a', 'f', { onlyUnreviewed: true }), 'ONE two three four five six');
    assert.equal(await r.wordsAfterUndo('a', 0), 'ONE two tres four five six');
    assert.deepEqual(await r.hunks('a'), ['three>tres']);
  });

  it('shows the removal of a kept line as a hunk', async () => {
    const r = await reviewing('one alpha two three four five omega');
    await r.keep('a', 0);
    await r.write('a', 'one two three four five omega');
    assert.deepEqual(await r.hunks('a'), ['alpha>', '>omega']);
    await r.keep('a', 1);
    await r.keep('a', 0);
    assert.equal(await r.fate('a'), 'pending');
  });

  it("marks nothing of another session's", async () => {
    const r = await reviewing('one alpha two three four five');
    await r.write('b', 'one alpha two three four five beta');
    r.api.keepHunk({ session: 'a' }, (await r.hunksOf('b'))[0].lines);
    assert.equal(await r.fate('b'), 'pending waiting');
  });
});

onPosix('undoing a hunk', () => {
  it("brings back another session's line that it replaced", async () => {
    const r = await reviewing('one first three four five');
    await r.write('b', 'one second three four five');
    await r.write('b', 'one third three four five');
    assert.equal(await r.wordsAfterUndo('b', 0), 'one first three four five');
    assert.deepEqual([await r.fate('a'), await r.fate('b')], ['pending waiting', 'undone']);
  });

  it("brings back the person's uncommitted lines, blank ones too, and warns of them until then", async () => {
    const r = new Review();
    await r.write(null, 'one mine  yours two three four five');
    await r.write('a', 'one two three four five alpha');
    assert.deepEqual(
      (await r.hunksOf('a')).map(({ erased }) => erased),
      [2, 0],
    );
    assert.equal(await r.wordsAfterUndo('a', 0), 'one mine  yours two three four five alpha');
    assert.equal(await r.fate('a'), 'pending waiting');
  });

  it("puts the person's line back where the session had moved it from", async () => {
    const r = new Review();
    await r.write(null, 'mine one two three four five');
    await r.write('a', 'one two three four five mine');
    assert.deepEqual(await r.hunks('a'), ['mine>', '>mine']);
    assert.equal(await r.wordsAfterUndo('a', 1), 'mine one two three four five');
  });

  it("is refused if it has the only copy of the person's lines from another file", async () => {
    const r = new Review({ f: text(BASE), g: text('first last') });
    await r.write(null, 'first mine last', 'g');
    await r.write('a', 'first last', 'g');
    await r.write('a', 'one mine two three four five alpha');
    assert.equal(await r.wordsAfterUndo('a', 1), 'one mine two three four five');
    await assert.rejects(r.undoHunk('a', 0), /only copy of uncommitted lines that were moved here from g/);
  });

  for (const typing of ['before', 'after']) {
    it(`does not hand the session similar lines that the person types ${typing} it`, async () => {
      const r = await reviewing('one if(agent){ throwNotFoundAgainAndAgain(); } two three four five');
      const type = () => r.save('f', `${r.onDisk('f')}${text('if(mine){ throwNotFoundAgainAndAgain(); }')}`);
      if (typing === 'before') type();
      await r.undoHunk('a', 0);
      if (typing === 'after') type();
      assert.deepEqual([await r.hunks('a'), await r.fate('a'), r.api.pastReverts()], [[], 'undone', []]);
    });
  }

  it("is whole again when the editor's Undo takes it back", async () => {
    const r = await reviewing('one TWO three five');
    const saved = r.onDisk('f');
    await r.undoHunk('a', 1);
    await r.undoHunk('a', 0);
    r.save('f', saved);
    assert.deepEqual([await r.hunks('a'), await r.status()], [['two>TWO', 'four>'], { f: 'a +1 -2' }]);
  });

  it('does not bring back what a commit has removed', async () => {
    const r = await reviewing('one first three four five');
    r.run('git commit -qam work');
    await r.write('a', 'one second three four five');
    assert.deepEqual(await r.hunks('a'), ['first>second']);
  });

  for (const [kind, before, after, setUp = INIT] of [
    ['a missing last newline', 'a\nb', 'a\nb\nc'],
    ['a removed last line', 'a\nb', 'a'],
    ['CRLF', 'a\r\nb\r\n', 'a\r\nB\r\n'],
    [
      'endings that git converts',
      'b\r\n',
      'B\r\n',
      `git init -q --template=; git config core.autocrlf true; ${INIT}`,
    ],
    ['a byte order mark', '\xef\xbb\xbfa\nb\n', '\xef\xbb\xbfnew\na\nb\n'],
    ['Latin-1', 'caf\xe9\nb\n', 'th\xe9\nb\n'],
  ]) {
    it(`restores every byte of a file with ${kind}`, async () => {
      const r = new Review({ f: before }, setUp);
      await r.edit('a', 'f', Buffer.from(after, 'latin1'));
      assert.equal(await r.undoHunk('a', 0), before);
    });
  }

  it('is not credited to an agent whose command is running', async () => {
    const r = await reviewing('one alpha two three four five omega');
    const { end } = await r.begin('b', 'Bash', { command: 'make' });
    await r.undoHunk('a', 0);
    await end();
    await r.expect([], 'b');
  });
});
