import assert from 'node:assert/strict';
import { relative } from 'node:path';
import { INIT } from '../../capture/workplace';
import { put } from '../../recorder/recording';
import { onPosix } from '../../support/skipping';
import { Desk, text } from '../desk';

/** Each line's session, or `-`. A `shared` line is followed by `?`. */
async function authors(d, name) {
  await d.sync();
  const { changes, lines } = d.api.blame([d.file(name)], Buffer.from(d.onDisk(name), 'latin1'));
  const shown = ({ origin, attribution }) =>
    d.api.session(origin.id).nativeId + (attribution === 'shared' ? '?' : '');
  return lines.map((index) => (index === null ? '-' : shown(changes[index]))).join(' ');
}

/** The person wrote `f1 f2 f3` and `g1 g2 g3`, session a added `a1 a2` to f, and session b `b1` to g. */
async function twoFiles() {
  const d = new Desk({ f: text('f1 f2 f3'), g: text('g1 g2 g3') });
  d.run(INIT);
  await d.edit('a', 'f', text('f1 f2 f3 a1 a2'));
  await d.edit('b', 'g', text('g1 g2 g3 b1'));
  return d;
}

onPosix('blame of lines that moved', () => {
  const check = (title, commands, expected) =>
    it(title, async () => {
      const d = await twoFiles();
      for (const command of [commands].flat()) await d.shell('c', command);
      for (const [name, names] of Object.entries(expected)) assert.equal(await authors(d, name), names, name);
    });

  const CUT = "sed '3,$d' f > t; mv t f";
  check('a rename with an edit', 'mv f z; echo c1 >> z', { z: '- - - a a c' });
  check('a block moved to another file', `tail -3 f >> g; echo c1 >> g; ${CUT}`, { g: '- - - b - a a c' });
  check('a block moved to a new file, and indented', `(echo c1; tail -3 f | sed 's/^/  /') > z; ${CUT}`, {
    z: 'c - a a',
  });
  check('a block moved within its file', '(tail -2 f; head -3 f) > t; mv t f', { f: 'a a - - -' });
  check(
    'a block moved on and back',
    [`tail -3 f > y; ${CUT}`, 'cat y >> g; rm y', 'tail -3 g >> f; head -4 g > t; mv t g'],
    {
      f: '- - - a a',
    },
  );
  check('two files joined', 'cat f g > z; rm f g', { z: '- - - a a - - - b' });
  check('a swap', 'mv f t; mv g f; mv t g', { f: '- - - b', g: '- - - a a' });
  check('a move over another file', 'mv f g; echo c1 >> g', { g: '- - - a a c' });
  check('a rename whose old name is used again', 'mv f z; echo c1 > f', { z: '- - - a a', f: 'c' });
  check('a rename to the name of a deleted file', ['rm g', 'mv f g'], { g: '- - - a a' });
  check('a rename and back', ['mv f z; echo c1 >> z', 'mv z f', 'mv f z', 'mv z f'], { f: '- - - a a c' });
  check('a copy is its maker’s', 'tail -2 f > z', { z: 'c c' });

  it('does not take lines that are equal by chance for a move', async () => {
    const d = new Desk();
    await d.edit('a', 'f', text('one end; } two end; }'));
    await d.shell('c', "echo other > f; printf 'new\\nend;\\n}\\n' > z");
    assert.equal(await authors(d, 'z'), 'c c c');
  });

  it('names no author for a file that arrived, and does for later lines', async () => {
    const d = new Desk();
    d.run('seq 2 > ~/old; sleep 0.06');
    await d.shell('a', 'mv ~/old .');
    await d.shell('a', 'echo a1 >> old');
    assert.equal(await authors(d, 'old'), '- - a');
  });

  it('reads a byte order mark and CRLF as it reads clean text', async () => {
    const d = new Desk({ g: text('g1') });
    await d.edit('a', 'f', `\uFEFF${text('a1 a2', '\r\n')}`);
    await d.shell('c', "printf 'a1\\na2\\n' >> g; echo c1 > f");
    assert.equal(await authors(d, 'g'), '- a a');
  });

  describe('while the call that moves them is open', () => {
    const check = (title, write, command, expected) =>
      it(title, async () => {
        const d = await twoFiles();
        const { end } = await d.begin('c', 'Bash', { command: './tidy' });
        await write(d);
        d.run(command);
        await end();
        assert.equal(await authors(d, 'z'), expected);
      });

    check(
      'another session creates the file',
      (d) => d.edit('e', 'n', text('e1 e2')),
      'mv n z; echo c1 >> z',
      'e e c',
    );
    check('the person creates the file', (d) => d.save('n', text('p1 p2')), 'mv n z; echo c1 >> z', '- - c');
    check('the person adds a line', (d) => d.save('f', text('f1 f2 f3 a1 a2 p1')), 'mv f z', '- - - a a -');
    check(
      'another session edits the file',
      (d) => d.edit('e', 'f', text('f1 f2 f3 a1 a2 e1')),
      'mv f z',
      '- - - a a e',
    );

    for (const command of ['echo e1 >> f; cp f m; rm f', 'mv f m; echo e1 >> m']) {
      it(`another session runs: ${command}`, async () => {
        const d = await twoFiles();
        const { end } = await d.begin('c', 'Bash', { command: './tidy' });
        await d.shell('e', command);
        d.run('mv m z');
        await end();
        assert.match(await authors(d, 'z'), /^- - - a a (e|e\?|c\?)$/);
      });
    }

    it('both calls see the rename', async () => {
      const d = await twoFiles();
      const calls = [
        await d.begin('c', 'Bash', { command: './one' }),
        await d.begin('e', 'Bash', { command: './two' }),
      ];
      d.run('mv f z; echo new >> z');
      for (const { end } of calls) await end();
      assert.match(await authors(d, 'z'), /^- - - a a [ce]\?$/);
    });
  });
});

onPosix('blame of lines that were taken out and put back', () => {
  const check = (title, commands, expected, name = 'f') =>
    it(title, async () => {
      const d = await twoFiles();
      for (const command of commands) await d.shell('c', command);
      assert.equal(await authors(d, name), expected);
    });
  const [SAVE, CUT] = ['cat f > ~/saved', 'head -2 ~/saved > f'];

  check('from a backup', [SAVE, CUT, 'echo c1 > f', 'cat ~/saved > f'], '- - - a a');
  check('from a patch', ['git diff > ~/p; git checkout -q .', 'git apply ~/p'], '- - - a a');
  check('among new lines', [SAVE, CUT, '(echo c1; tail -3 ~/saved; echo c2) >> f'], '- - c - a a c');
  check('into a file that was deleted', [SAVE, 'rm f', '(cat ~/saved; echo c1) > f'], '- - - a a c');
  check('after a rename', [SAVE, 'head -4 ~/saved > f', 'mv f z', 'echo a2 >> z'], '- - - a a', 'z');
  check('twice', [SAVE, CUT, 'cat ~/saved > f', CUT, '(echo c1; cat ~/saved) > f'], 'c - - - a a');

  it('gives the lines to another lineage that writes them again', async () => {
    const d = await twoFiles();
    await d.edit('c', 'f', text('f1 f2 f3'));
    await d.edit('e', 'f', text('f1 f2 f3 a1 a2'));
    assert.equal(await authors(d, 'f'), '- - - e e');
  });

  it('takes a lone bracket for the old one only if the whole file is back', async () => {
    const d = new Desk();
    await d.edit('a', 'f', text('one } two'));
    await d.edit('c', 'f', text('one two'));
    await d.edit('c', 'f', text('one } two'));
    assert.equal(await authors(d, 'f'), 'a a a');
    await d.edit('c', 'f', text('one two'));
    await d.edit('c', 'f', text('one two new }'));
    assert.equal(await authors(d, 'f'), 'a a c c');
  });

  for (const command of ['git checkout -q f', 'rm f']) {
    it(`by the revert of: ${command}`, async () => {
      const d = await twoFiles();
      await d.shell('c', command);
      await d.revert({ session: 'c' });
      assert.equal(await authors(d, 'f'), '- - - a a');
      await d.edit('e', 'f', text('e1 f1 f2 f3 a1 a2'));
      assert.equal(await authors(d, 'f'), 'e - - - a a');
    });
  }
});

onPosix('a file that a session renames several times', () => {
  const rows = async (d) =>
    (await d.files('a')).files.map(
      ({ path, status, added, removed }) => `${relative(d.project, path)} ${status} +${added} -${removed}`,
    );

  it("is one row when it comes back, without the person's line from its other name", async () => {
    const d = new Desk({ f: text('1 2 3') });
    await d.shell('a', 'mv f z');
    put(d.file('z'), text('mine 1 2 3'));
    await d.shell('a', 'mv z f; echo a >> f');
    assert.deepEqual(await rows(d), ['f modified +1 -0']);
    assert.deepEqual([await d.revert(), d.onDisk('f')], [{ f: 'restore' }, text('mine 1 2 3')]);
  });

  it('is one rename after it has gone there and back and there again', async () => {
    const d = new Desk({ f: text('1 2 3') });
    for (const command of ['mv f z', 'mv z f', 'mv f z']) await d.shell('a', command);
    assert.deepEqual(await rows(d), ['z renamed +0 -0']);
  });

  it('is deleted under its first name, and comes back as it last was', async () => {
    const d = new Desk({ f: text('1 2 3') });
    await d.shell('a', 'mv f z');
    put(d.file('z'), text('mine 1 2 3'));
    await d.shell('a', 'rm z');
    assert.deepEqual(await rows(d), ['f deleted +0 -3']);
    assert.deepEqual([await d.revert(), d.onDisk('f')], [{ f: 'recreate' }, text('mine 1 2 3')]);
  });

  it('is kept apart from a second file that passed through its name', async () => {
    const d = new Desk({ f: text('1 2 3') });
    for (const command of ['mv f y', 'echo new > f', 'mv f z']) await d.shell('a', command);
    assert.deepEqual(await rows(d), ['y renamed +0 -0', 'z added +1 -0']);
  });
});
