/** Everyday work on code whose lines repeat, and differ by a word. */
import assert from 'node:assert/strict';
import { COMMIT, INIT } from '../../capture/workplace';
import { put } from '../../recorder/recording';
import { onPosix } from '../../support/skipping';
import { Checkout } from './checkout';

const guard = (name) => `  if (!${name}) {\n    return null;\n  }\n`;
const lookUp = (name, result = 'found') =>
  `\nfunction ${name}(id) {\n  const ${result} = db.${name}(id);\n${guard(result)}  return ${result};\n}\n`;
const SOURCE = `import db from './db';\n${lookUp('user', 'user')}${lookUp('order', 'order')}`;

class Project extends Checkout {
  constructor() {
    super({ f: SOURCE }, `export GIT_COMMITTER_DATE=2020-01-01T00:00:00Z; ${INIT}`);
  }

  /** With no session, the person does it. */
  async replace(who, old, text) {
    assert.ok(this.onDisk('f').includes(old), old);
    const changed = this.onDisk('f').replace(old, text);
    if (who === null) put(this.file('f'), changed);
    else await this.edit(who, 'f', changed);
  }

  append(who, text) {
    return this.replace(who, this.onDisk('f'), this.onDisk('f') + text);
  }

  async review() {
    await this.sync();
    this.api.markAllReviewed({ session: 'a' }, true);
  }
}

onPosix('after a review', () => {
  it("a session's deletion of reviewed lines waits, and is all that the diff shows", async () => {
    const p = new Project();
    await p.append('a', lookUp('drop'));
    await p.review();
    const reviewed = p.onDisk('f');
    await p.replace('a', guard('found'), '');
    const row = await p.row('a');
    assert.deepEqual([row.waiting, row.pending.unreviewed], [true, { added: 0, removed: 3 }]);
    assert.equal(p.api.status(p.project).files[0].owners[0].waiting, true);
    assert.equal(
      await p.leftSide('a', 'f', { onlyUnreviewed: true }),
      reviewed.trimEnd().replaceAll('\n', ' '),
    );
    assert.equal(await p.patchLines('a', 'unreviewed'), '-  if (!found) { -    return null; -  }');
    await p.review();
    assert.equal(await p.fate('a'), 'pending');
  });

  it('status agrees that nothing waits, also if a withdrawal was committed in between', async () => {
    const p = new Project();
    await p.append('a', '// first\n// second\n');
    await p.review();
    await p.replace('a', '// first\n', '');
    p.run(`export GIT_COMMITTER_DATE="$(($(date +%s) + 1)) +0000"; ${COMMIT}`);
    await p.append('a', '// third\n');
    await p.review();
    assert.deepEqual(
      [await p.fate('a'), p.api.status(p.project).files[0].owners[0].waiting],
      ['pending', false],
    );
  });

  it('a line that the session changes again is shown against what was reviewed', async () => {
    const p = new Project();
    await p.replace('a', 'db.user(id)', 'db.user(id, 10)');
    await p.review();
    await p.replace('a', '10', '15');
    await p.replace('a', '15', '20');
    assert.equal((await p.row('a')).pending.isPartlyReviewed, true);
    assert.equal(
      await p.patchLines('a', 'unreviewed'),
      '-  const user = db.user(id, 10); +  const user = db.user(id, 20);',
    );
  });
});

onPosix("a session's write from a stale copy", () => {
  it("erases the person's edit of a line, although the old line has most of its words", async () => {
    const p = new Project();
    await p.replace(null, 'db.user(id)', 'db.user(id, tenant)');
    await p.edit('a', 'f', SOURCE);
    assert.deepEqual([await p.fate('a'), (await p.row('a')).commits], ['undone waiting erased 1', []]);
  });

  it('erases lines that the file also has elsewhere', async () => {
    const p = new Project();
    await p.replace(null, '  return user;', `${guard('order')}  return user;`);
    await p.edit('a', 'f', SOURCE.replace('db.order', 'db.latest'));
    assert.equal(await p.fate('a'), 'pending waiting erased 2');
  });
});

onPosix("the person's work stays the person's", () => {
  it("if it ends like a session's function that was discarded", async () => {
    const p = new Project();
    await p.append('a', lookUp('drop'));
    await p.revert();
    await p.append(null, lookUp('mine'));
    assert.deepEqual([await p.status(), await p.fate('a')], [{ f: 'you +8 -0' }, 'undone']);
  });

  it("if it removes a block around a session's removal that was discarded", async () => {
    const p = new Project();
    await p.replace('a', guard('order'), '');
    p.run('git checkout f');
    await p.replace(null, lookUp('order', 'order'), '');
    assert.deepEqual(await p.status(), { f: 'you +0 -8' });
  });

  it("if it repeats a session's change that commits had made and taken back", async () => {
    const p = new Project();
    await p.replace('a', 'db.user(id)', 'db.user(id, 10)');
    p.run(COMMIT);
    await p.replace(null, '10', '20');
    p.run(`${COMMIT}; git revert -n HEAD`);
    assert.deepEqual([await p.status(), await p.fate('a')], [{ f: 'you +1 -1' }, 'committed']);
  });
});

onPosix("a session's work is not undone", () => {
  it("by the person's formatter", async () => {
    const p = new Project();
    await p.replace('a', 'db.user(id);', 'db.user(id,"active")');
    await p.replace(null, ',"active")', ", 'active');");
    assert.deepEqual([await p.fate('a'), await p.status()], ['pending waiting', { f: 'you +1 -1' }]);
    assert.equal(
      await p.patchLines('a', 'pending'),
      "-  const user = db.user(id); +  const user = db.user(id, 'active');",
    );
    p.run(COMMIT);
    assert.deepEqual([await p.fate('a'), (await p.row('a')).commits], ['committed', [p.head()]]);
  });

  it("in part, if the person's formatter touches only some of it", async () => {
    const p = new Project();
    await p.append('a', '// The count.\nfunction count() { return 1 }\n');
    await p.replace(null, '{ return 1 }', '{\n  return 1;\n}');
    for (const part of ['pending', 'unreviewed'])
      assert.equal(await p.patchLines('a', part), '+// The count. +function count() { +  return 1; +}');
    await p.review();
    await p.append('a', '// More.\n');
    assert.equal(await p.patchLines('a', 'unreviewed'), '+// More.');
  });

  for (const argument of ['b', 'aMuchLongerArgumentThanTheOther']) {
    it(`by the person's formatter joining "${argument}" with committed lines`, async () => {
      const p = new Project();
      await p.append(null, 'call(\n  firstArgument,\n);\n');
      p.run(COMMIT);
      await p.replace('a', 'firstArgument,\n', `firstArgument,\n  ${argument},\n`);
      await p.replace(null, `\n  firstArgument,\n  ${argument},\n`, `firstArgument, ${argument}`);
      assert.equal(await p.fate('a'), 'pending waiting');
      assert.equal(
        await p.patchLines('a', 'pending'),
        `-call( -  firstArgument, -); +call(firstArgument, ${argument});`,
      );
    });
  }

  it('by the person moving it', async () => {
    const p = new Project();
    await p.append('a', lookUp('drop'));
    put(p.file('f'), SOURCE.replace(';\n', `;\n${lookUp('drop')}`));
    assert.equal(await p.fate('a'), 'pending waiting');
  });
});
