import assert from 'node:assert/strict';
import { beginFileOperation, reportFileOperation } from '../../../src/recorder/person-file-operations';
import { COMMIT, INIT } from '../../capture/workplace';
import { onPosix } from '../../support/skipping';
import { contentsOf, Desk, text } from '../desk';

const [OLD, NEW] = [text('one two three four five'), text('agent one two three four five')];

/** The session `a` has added a line to `f`. */
async function edited(files = {}, setUp = INIT) {
  const d = new Desk({ f: OLD, ...files });
  d.run(setUp);
  await d.edit('a', 'f', NEW);
  return d;
}

onPosix('a revert after a later rename', () => {
  const stories = {
    'by another session': [(d) => d.shell('b', 'git mv f z'), { z: OLD }],
    'with an edit': [(d) => d.shell('b', 'mv f z; echo more >> z'), { z: `${OLD}more\n` }],
    'in a chain': [
      async (d) => [await d.shell('b', 'mv f y'), await d.shell('c', 'mkdir d; mv y d/z')],
      { 'd/z': OLD },
    ],
    'there and back': [async (d) => [await d.shell('b', 'mv f z'), await d.shell('b', 'mv z f')], { f: OLD }],
    'whose old name another file has taken': [
      async (d) => [await d.shell('b', 'mv f z'), await d.edit('b', 'f', 'other\n')],
      { z: OLD, f: 'other\n' },
    ],
    'whose old name was taken in the same call': [
      (d) => d.shell('b', 'mv f z; echo other > f'),
      { z: OLD, f: 'other\n' },
    ],
    'that swapped two files': [
      async (d) => [d.run('echo other > g'), await d.shell('b', 'mv f t; mv g f; mv t g')],
      { f: 'other\n', g: OLD },
    ],
    'over another file': [async (d) => [d.run('echo other > g'), await d.shell('b', 'mv f g')], { g: OLD }],
    'outside any call, after which the session deleted the file': [
      async (d) => [d.run('mv f z'), await d.shell('a', 'rm z')],
      { z: OLD },
    ],
    'that has been reverted': [
      async (d) => [await d.shell('b', 'mv f z'), await d.revert({ session: 'b' })],
      { f: OLD },
    ],
    'outside any call': [(d) => d.run('mv f z; echo me >> z'), { z: `${OLD}me\n` }],
    'outside any call, and committed': [(d) => d.run(`git mv f z; ${COMMIT}`), { z: OLD }],
    'that the session went on editing': [
      async (d) => [
        await d.shell('b', 'mv f z'),
        await d.edit('a', 'z', text('again one two three four five')),
      ],
      { z: OLD },
    ],
    'that the session renamed again': [
      async (d) => [await d.shell('b', 'mv f y'), await d.shell('a', 'mv y z')],
      { y: OLD },
    ],
    'after which the session made a file of the old name': [
      async (d) => [await d.shell('b', 'mv f z'), await d.edit('a', 'f', 'new\n')],
      { z: OLD },
    ],
    'after which the session deleted the file': [
      async (d) => [await d.shell('b', 'mv f z'), await d.shell('a', 'rm z')],
      { z: OLD },
    ],
    'by git during a call': [
      async (d) => {
        d.run(
          `git stash -q; git checkout -qb up; git mv f z; ${COMMIT}; git checkout -q main; git stash pop -q`,
        );
        await d.shell('b', 'git pull -q --rebase --autostash . up');
      },
      { z: OLD },
    ],
  };
  for (const [name, [act, expected]] of Object.entries(stories)) {
    it(`follows one ${name}, and is undone`, async () => {
      const d = await edited();
      await act(d);
      const before = contentsOf(d.project);
      await d.revert();
      assert.deepEqual(contentsOf(d.project), expected);
      d.undo();
      assert.deepEqual(contentsOf(d.project), before);
    });
  }

  it('follows a folder that was renamed outside any call, also without git', async () => {
    const d = new Desk({ 'src/f': OLD });
    await d.edit('a', 'src/f', NEW);
    d.run('sleep 0.05; mv src lib');
    assert.deepEqual([await d.revert(), contentsOf(d.project)], [{ 'lib/f': 'restore' }, { 'lib/f': OLD }]);
  });

  it('takes the file by either name, and marks it as reverted under the recorded one', async () => {
    const d = await edited();
    await d.shell('b', 'mv f z');
    for (const name of ['f', 'z']) {
      assert.deepEqual(await d.revert({ paths: [[d.file(name)]] }), { z: 'restore' });
      assert.notEqual(d.api.files('a').files[0].revertedAt, null);
      d.undo();
    }
  });

  it('keeps the later name of a file that the session had renamed too', async () => {
    const d = await edited();
    await d.shell('a', 'mv f y');
    await d.shell('b', 'mv y z');
    await d.revert();
    assert.deepEqual(contentsOf(d.project), { z: OLD });
    assert.deepEqual(await d.revert(), { z: 'conflict: it has been renamed again since' });
  });

  it("goes back through all of the session's renames, also one that another's call saw first", async () => {
    const d = new Desk({ f: OLD });
    await d.shell('a', 'mv f y');
    d.run('echo me >> y');
    const calls = [
      await d.begin('b', 'Bash', { command: 'make' }),
      await d.begin('a', 'Bash', { command: 'mv y z' }),
    ];
    d.run('mv y z');
    for (const { end } of calls) await end();
    await d.revert({ withShared: true });
    assert.deepEqual(contentsOf(d.project), { f: `${OLD}me\n` });
  });

  it('deletes a file that the session created under its new name', async () => {
    for (const rename of [(d) => d.shell('b', 'mv new z'), (d) => d.run('mv new z')]) {
      const d = new Desk();
      d.run(INIT);
      await d.edit('a', 'new', NEW);
      await rename(d);
      assert.deepEqual([await d.revert(), contentsOf(d.project)], [{ z: 'delete' }, {}]);
    }
  });

  it("does not take the person's copy for the created file, unless it is named alone", async () => {
    const d = new Desk();
    await d.edit('a', 'new', NEW);
    d.run('sleep 0.05; cp new mine; rm new');
    assert.match((await d.revert()).mine, /looks like new under a new name/);
    assert.deepEqual(await d.revert({ paths: [[d.file('mine')]] }), { mine: 'delete' });
  });

  it('does not take the original for a copy that the session made', async () => {
    const d = new Desk({ mine: OLD });
    d.run('sleep 0.05');
    await d.shell('a', 'cp mine copy');
    d.run('rm copy');
    assert.deepEqual([await d.revert(), contentsOf(d.project)], [{ copy: 'nothing' }, { mine: OLD }]);
  });

  it('names the file that has the lines where a rename cannot be told from a backup', async () => {
    const d = await edited();
    d.run('mv f z; git checkout -q f');
    assert.match((await d.revert()).f, /lines that the session wrote are now in z/);
  });

  it('does not take a similar file for one that was deleted', async () => {
    const d = await edited({ twin: OLD });
    d.run('rm f; echo me >> twin');
    assert.deepEqual(await d.revert(), { f: 'conflict: it has been deleted since' });
  });

  it('follows the person in the editor, also where the file was then rewritten beyond recognition', async () => {
    const d = new Desk({ 'src/f': OLD, 'src/twin': OLD });
    await d.edit('a', 'src/twin', text('one two three four'));
    await d.edit('a', 'src/f', text('one two three four'));
    const { end } = await d.begin('b', 'Bash', { command: 'make' });
    const operation = beginFileOperation(d.store, [{ from: d.file('src'), to: d.file('lib') }], new Date());
    d.run('mv src lib');
    reportFileOperation(d.store, operation, new Date());
    await end();
    d.save('lib/f', text('1 2 3 four'));
    await d.revert();
    assert.deepEqual(contentsOf(d.project), { 'lib/f': text('1 2 3 four five'), 'lib/twin': OLD });
  });

  it('is undone as a rename, where the file has been edited or renamed since', async () => {
    for (const [command, expected] of [
      ['echo me >> f', { y: `${NEW}me\n` }],
      ['mv f z', { z: NEW }],
    ]) {
      const d = await edited();
      await d.shell('a', 'mv f y');
      await d.revert();
      d.run(command);
      d.undo();
      assert.deepEqual([contentsOf(d.project), d.api.pastReverts()], [expected, []]);
    }
  });

  it('is undone where the file has been renamed since the revert', async () => {
    for (const rename of [(d) => d.shell('b', 'mv f z'), (d) => d.run('mv f z')]) {
      const d = await edited();
      await d.revert();
      await rename(d);
      d.run('echo other > f');
      await d.sync();
      assert.deepEqual(d.undo(), { z: 'restore' });
      assert.deepEqual([contentsOf(d.project), d.api.pastReverts()], [{ f: 'other\n', z: NEW }, []]);
    }
  });
});
