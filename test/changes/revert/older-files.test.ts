import assert from 'node:assert/strict';
import { INIT } from '../../capture/workplace';
import { put } from '../../recorder/recording';
import { ignoreCaseIn } from '../../support/caseless-disk';
import { onPosix } from '../../support/skipping';
import { contentsOf, Desk, text, treeOf } from '../desk';

const THESIS = text('the only copy');

function withFileOutside(files = {}) {
  const d = new Desk(files);
  put(d.file('../thesis'), THESIS);
  d.run(`${INIT}; touch -t 202001010000 ../thesis`);
  return d;
}

onPosix('a revert of a file that arrived from elsewhere', () => {
  it('leaves it, unless it is named alone', async () => {
    const d = withFileOutside();
    await d.shell('a', 'mv ../thesis .');
    assert.match((await d.revert()).thesis, /may be the only copy/);
    assert.deepEqual(await d.revert({ paths: [[d.file('thesis')]] }), { thesis: 'delete' });
    d.undo();
    assert.equal(d.onDisk('thesis'), THESIS);
  });

  it("takes back the session's later edits, also under a later name", async () => {
    const d = withFileOutside();
    await d.shell('a', 'mv ../thesis .');
    await d.edit('a', 'thesis', `${THESIS}agent\n`);
    await d.shell('a', 'mv thesis paper');
    await d.sync();
    assert.match(d.api.planRevert({ session: 'a' }, [])[0].notes.join(), /the file stays/);
    assert.deepEqual([await d.revert(), contentsOf(d.project)], [{ paper: 'restore' }, { paper: THESIS }]);
  });

  for (const commands of [['mv ../thesis f'], ['rm f', 'mv ../thesis f']]) {
    it(`restores what it replaced, and keeps it beside that: ${commands.join(', then ')}`, async () => {
      const d = withFileOutside({ f: 'old\n' });
      for (const command of commands) await d.shell('a', command);
      await d.revert();
      assert.deepEqual(contentsOf(d.project), { f: 'old\n', 'f.arrived': THESIS });
      d.undo();
      assert.deepEqual(contentsOf(d.project), { f: THESIS });
    });
  }

  for (const command of [
    "mv ../thesis . && perl -i -pe 's/only/one/' thesis",
    'cp ../thesis . && rm ../thesis',
  ]) {
    it(`leaves it although the command made it a new file: ${command}`, async () => {
      const d = withFileOutside();
      await d.shell('a', command);
      assert.match((await d.revert()).thesis, /may be the only copy/);
      assert.match(d.onDisk('thesis'), /copy/);
    });
  }

  it("keeps no copy of the file's own backup", async () => {
    const d = withFileOutside({ f: 'old\n' });
    await d.edit('a', 'f', 'old\nagent\n');
    await d.shell('a', 'cp f ../backup; echo trial > f');
    await d.shell('a', 'mv ../backup f');
    await d.revert();
    assert.deepEqual(contentsOf(d.project), { f: 'old\n' });
  });

  it("keeps a backup that holds somebody's lines which the file has lost since", async () => {
    const d = withFileOutside({ f: 'old\n' });
    await d.edit('a', 'f', 'old\nagent\n');
    d.run('echo mine >> f; cp f ../backup; echo old > f');
    await d.shell('a', 'mv ../backup f');
    await d.revert();
    assert.deepEqual(contentsOf(d.project), { f: 'old\n', 'f.arrived': 'old\nagent\nmine\n' });
  });

  for (const name of ['f', 'new']) {
    it(`keeps no copy of what the session itself wrote elsewhere: ${name}`, async () => {
      const d = withFileOutside({ f: 'old\n' });
      await d.edit('a', '../draft', 'agent\n');
      await d.edit('a', '../draft', 'agent\nmore\n');
      await d.shell('a', `mv ../draft ${name}`);
      await d.revert();
      assert.deepEqual(contentsOf(d.project), { f: 'old\n' });
    });
  }

  it('leaves a file that the session only edited elsewhere', async () => {
    const d = withFileOutside();
    await d.edit('a', '../thesis', `${THESIS}agent\n`);
    await d.shell('a', 'mv ../thesis .');
    await d.revert();
    assert.ok(d.onDisk('thesis').startsWith(THESIS));
  });

  it('does not bring back what the session unpacked and removed again', async () => {
    const d = withFileOutside();
    await d.shell('a', 'cp -p ../thesis .');
    await d.shell('a', 'rm thesis');
    assert.deepEqual([await d.revert(), contentsOf(d.project)], [{ thesis: 'nothing' }, {}]);
  });
});

onPosix('a revert of a deleted file', () => {
  const stories = [['rm diary'], ['rm diary', 'echo other > diary'], ['mv diary moved', 'rm moved']];
  for (const commands of stories) {
    it(`gives it its permissions back: ${commands.join(', then ')}`, async () => {
      const d = new Desk({ diary: 'mine\n' });
      d.run('chmod 600 diary');
      for (const command of commands) await d.shell('a', command);
      const after = treeOf(d.project);
      await d.revert();
      assert.deepEqual(treeOf(d.project), { diary: '600 mine\n' });
      d.undo();
      assert.deepEqual(treeOf(d.project), after);
    });
  }
});

onPosix('a revert on a disk that ignores case', () => {
  const FILES = { 'Src/Button': text('1 2 3 4'), 'Src/other': 'other\n' };
  // Linux remembers a name on a FUSE disk for a second, also under the spelling that the hook asked for.
  const RENAME_FOLDER = 'git mv Src tmp; sleep 1.1; git mv tmp src';
  function caseless(test) {
    const d = new Desk();
    ignoreCaseIn(d.project, test);
    for (const [name, contents] of Object.entries(FILES)) put(d.file(name), contents);
    d.run(INIT);
    return d;
  }

  const stories = {
    'a file': ['git mv Src/Button Src/button'],
    'a file that is then edited': ['git mv Src/Button Src/button', 'echo agent >> Src/button'],
    'a folder': [RENAME_FOLDER],
    'a file by deleting it and making another': ['rm Src/Button', 'echo new > Src/button'],
  };
  for (const [name, commands] of Object.entries(stories)) {
    it(`gives back the case of ${name}`, async function () {
      const d = caseless(this);
      for (const command of commands) await d.shell('a', command);
      const after = contentsOf(d.project);
      await d.revert();
      assert.deepEqual(contentsOf(d.project), FILES);
      assert.deepEqual(new Set(Object.values(await d.revert())), new Set(['nothing']));
      d.undo();
      assert.deepEqual([contentsOf(d.project), d.api.pastReverts()], [after, []]);
    });

    if (commands[0].startsWith('rm')) continue;
    it(`deletes nothing where the renaming of ${name} was recorded as an addition`, async function () {
      const d = caseless(this);
      for (const command of commands) await d.shell('a', command);
      await d.sync();
      d.context.ledger.execute(`DELETE FROM receipts WHERE operation = 'remove';
        UPDATE receipts SET moved_from = NULL, arrived = 0; UPDATE observations SET moved_from = NULL`);
      assert.ok(Object.keys(await d.revert()).length > 0);
      assert.deepEqual(Object.values(contentsOf(d.project)).sort(), Object.values(FILES));
    });
  }

  it("is not taken for the work of another session's open call", async function () {
    const d = caseless(this);
    await d.shell('a', RENAME_FOLDER);
    const { end } = await d.begin('b', 'Bash', { command: 'make' });
    await d.revert();
    await end();
    assert.deepEqual([contentsOf(d.project), await d.changes('b')], [FILES, []]);
  });

  it('deletes a file that the session created, but not through another spelling', async function () {
    const d = caseless(this);
    await d.edit('a', 'one', 'one\n');
    await d.edit('a', 'two', 'two\n');
    d.run('mv two tmp; mv tmp Two');
    const { one, Two } = await d.revert();
    assert.deepEqual([one, d.onDisk('Two')], ['delete', 'two\n']);
    assert.match(Two, /another spelling/);
  });
});
