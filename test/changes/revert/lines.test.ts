import assert from 'node:assert/strict';
import { COMMIT, INIT } from '../../capture/workplace';
import { put } from '../../recorder/recording';
import { onPosix } from '../../support/skipping';
import { contentsOf, Desk, text } from '../desk';

const notesOf = (d) => d.api.planRevert({ session: 'a' }, []).flatMap(({ notes }) => notes);

onPosix("a revert and the session's lines that remain", () => {
  it('refuses where they were moved within the file', async () => {
    const d = new Desk({ f: text('1 2 3 4') });
    await d.edit('a', 'f', text('agent 1 2 3 4'));
    put(d.file('f'), text('1 2 3 4 \tagent'));
    assert.match((await d.revert()).f, /moved within the file/);
  });

  it("keeps the person's copy of one", async () => {
    const d = new Desk({ f: text('1 2 3 4') });
    await d.edit('a', 'f', text('agent 1 2 3 4'));
    d.run('echo agent >> f');
    assert.deepEqual([await d.revert(), d.onDisk('f')], [{ f: 'merge' }, text('1 2 3 4 agent')]);
  });

  for (const [name, created] of [
    ['an edited', false],
    ['a created', true],
  ]) {
    it(`refuses where they were moved from ${name} file to another`, async () => {
      const d = new Desk({ g: text('5 6 7 8'), ...(!created && { f: text('1 2 3') }) });
      d.run(INIT);
      await d.edit('a', 'f', text(created ? 'agent' : 'agent 1 2 3'));
      await d.shell('b', `echo agent >> g; ${created ? 'rm f' : 'git checkout -q f'}`);
      assert.match((await d.revert()).f, /lines that the session wrote are now in g/);
    });
  }

  it('does not take the same line in its other files for a moved one', async () => {
    const d = new Desk({ f: text('1 2'), g: text('3 4') });
    await d.edit('a', 'f', text('import 1 2'));
    await d.edit('a', 'g', text('import 3 4'));
    put(d.file('f'), text('1 2'));
    assert.deepEqual(await d.revert(), { f: 'nothing', g: 'restore' });
  });

  it('says so while a stash holds them', async () => {
    const d = new Desk({ f: text('1 2'), g: text('3 4') });
    d.run(`${INIT}; echo me >> g; git stash -q`);
    await d.shell('a', 'echo agent | tee -a f > new');
    d.run('git stash -q -u');
    await d.edit('a', 'g', text('own 3 4'));
    await d.sync();
    assert.deepEqual(notesOf(d), Array(2).fill('a stash still holds the change'));
  });

  it('says so while a staged copy remains', async () => {
    const d = new Desk({ edited: text('1 2'), gone: 'gone\n', moved: 'moved\n', mine: text('1 2 3') });
    d.run(`${INIT}; echo me >> mine; git add mine`);
    await d.shell(
      'a',
      'echo agent | tee -a edited > new; git add edited new; git rm -q gone; git mv moved there',
    );
    await d.edit('a', 'mine', text('agent 2 3 me'));
    await d.sync();
    const staged = Array(4).fill('a staged copy of the change remains in git');
    assert.deepEqual(notesOf(d), staged);
    await d.revert();
    assert.deepEqual(notesOf(d), staged);
    d.run('git add -A');
    assert.deepEqual(notesOf(d), []);
  });
});

onPosix("a revert and other people's lines", () => {
  it('does not double one that has been put back elsewhere', async () => {
    const d = new Desk({ f: text('mine 1 2 3') });
    await d.edit('a', 'f', text('1 2 3'));
    d.run('echo mine >> f');
    assert.match((await d.revert()).f, /already elsewhere in the file/);
  });

  it('does not bring back a deleted file that is back under another name', async () => {
    const d = new Desk({ f: text('1 2 3') });
    d.run(INIT);
    await d.shell('a', 'rm f');
    d.run('git checkout -q f; mv f z');
    assert.match((await d.revert()).f, /its lines are back already, in z/);
    assert.deepEqual(await d.revert({ paths: [[d.file('f')]] }), { f: 'recreate' });
  });

  it('brings back deleted files that have the same lines', async () => {
    const files = { f: text('1 2 3'), g: text('1 2 3'), h: text('1 2 3 4') };
    const d = new Desk(files);
    await d.shell('a', 'rm f g; echo 4 > h');
    await d.revert();
    assert.deepEqual(contentsOf(d.project), files);
  });

  it('does not remove the last copy of one that the session had doubled', async () => {
    const d = new Desk({ f: text('mine 1 2 3') });
    await d.edit('a', 'f', text('mine 1 2 3 mine'));
    put(d.file('f'), text('1 2 3 mine'));
    assert.match((await d.revert()).f, /last copy of an older line/);
  });

  it('does not double those that the session moved to a file which is left alone', async () => {
    const d = new Desk({ f: text('mine 1 2'), g: text('3 4') });
    await d.shell('a', 'sed -i.bak 1d f; rm f.bak; printf "mine\\nagent\\n" >> g');
    put(d.file('g'), text('3 4 mine edited'));
    assert.match((await d.revert()).f, /its lines were moved to .*g, and would stay there too/);
    assert.deepEqual(await d.revert({ paths: [[d.file('f')]] }), { f: 'restore' });
  });

  it('does not double a file that the person renamed and the session renamed back', async () => {
    const d = new Desk({ f: text('1 2 3') });
    await d.edit('a', 'f', text('1 2 3 agent'));
    d.run('mv f z');
    await d.shell('a', 'mv z f');
    d.run('echo me >> f');
    await d.revert();
    assert.equal(Object.values(contentsOf(d.project)).join('').match(/^1$/gm).length, 1);
  });

  it("keeps those added to the session's own file, and brings them back if it deleted that", async () => {
    const d = new Desk();
    await d.edit('a', 'f', text('agent'));
    await d.edit('b', 'f', text('agent other'));
    await d.edit('a', 'f', text('first agent other'));
    assert.match((await d.revert()).f, /edited since it was created/);
    await d.shell('a', 'rm f');
    assert.deepEqual([await d.revert(), contentsOf(d.project)], [{ f: 'recreate' }, { f: text('other') }]);
  });

  it('leaves what another session wrote again after a revert', async () => {
    const d = new Desk({ f: text('1 2') });
    for (const who of ['a', 'b']) {
      await d.edit(who, 'f', text('same 1 2'));
      await d.edit(who, 'empty', '');
      if (who === 'a') await d.revert();
    }
    const again = 'conflict: a later change has written the same lines again';
    assert.deepEqual(await d.revert(), { empty: again, f: again });
  });

  const repeated = {
    'an added line': ['x } x', 'x } x } x', 'x } } x } x'],
    'a removed line': ['a } b } }', 'a } b }', 'a } b me }'],
  };
  for (const [name, [before, after]] of Object.entries(repeated)) {
    it(`does not take back ${name} twice among equal lines, whatever is typed in between`, async () => {
      const d = new Desk({ f: text(before) });
      await d.edit('a', 'f', text(after));
      await d.revert();
      const lines = before.split(' ');
      for (const word of ['x', '}', 'me']) {
        for (let at = 0; at <= lines.length; at++) {
          const typed = text(lines.toSpliced(at, 0, word, 'mine').join(' '));
          put(d.file('f'), typed);
          assert.deepEqual(await d.revert(), { f: 'nothing' }, typed);
        }
      }
    });
  }

  it('takes a change back again once it has returned', async () => {
    const d = new Desk({ f: text('1 2 3') });
    await d.edit('a', 'f', text('agent 2 3'));
    d.run(INIT);
    await d.revert();
    d.run(`git checkout -q f; echo me >> f; ${COMMIT}`);
    assert.deepEqual([await d.revert(), d.onDisk('f')], [{ f: 'merge' }, text('1 2 3 me')]);
  });

  it("takes back the rest after a child's revert", async () => {
    const d = new Desk({ f: text('1 2 3') });
    await d.edit('a', 'f', text('root 2 3'));
    await d.edit('a/helper', 'f', text('root 2 child'));
    await d.revert({ session: 'helper' });
    await d.revert();
    assert.deepEqual(
      [await d.revert({ session: 'helper' }), d.onDisk('f')],
      [{ f: 'nothing' }, text('1 2 3')],
    );
  });
});
