import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { shortHash } from '../../src/text/short-hash';
import { INIT } from '../capture/workplace';
import { put } from '../recorder/recording';
import { runCli } from '../support/cli';
import { onPosix } from '../support/skipping';
import { Desk, text, treeOf } from './desk';

const cli = (d, args, cwd = d.project) => runCli({ ...d.hooks, env: d.hooks.childEnv }, args, { cwd });
const BOM = '\xef\xbb\xbf';
const latin1 = (words) => Buffer.from(words, 'latin1');

onPosix('a file and a folder of one name', () => {
  const stories = {
    'a file becomes a folder': 'rm f; mkdir -p f/deep; echo new > f/deep/x',
    'a file moves into a folder of its name': 'mv f t; mkdir f; mv t f/index',
    'a folder becomes a file': 'rm -r d; echo new > d',
    "a file takes its folder's name": 'mv d/x t; rmdir d; mv t d',
    'a file moves out, and its folder becomes a file': 'mv d/x a; rmdir d; echo new > d',
  };
  for (const [name, command] of Object.entries(stories)) {
    it(`are exported, reverted and put back when ${name}`, async () => {
      const d = new Desk({ f: 'f\n', 'd/x': 'x\n' });
      const before = treeOf(d.project);
      cpSync(d.project, d.file('../start'), { recursive: true });
      await d.shell('a', command);
      const after = treeOf(d.project);
      await d.sync();
      put(d.file('../patch'), d.api.patch({ session: 'a' }, d.project).bytes);
      d.run('cd ../start; git apply ../patch');
      assert.deepEqual(treeOf(d.file('../start')), after);
      await d.revert();
      assert.deepEqual(treeOf(d.project), before);
      d.undo();
      assert.deepEqual([treeOf(d.project), d.api.pastReverts()], [after, []]);
    });
  }

  it("are refused in the plan where somebody else's file is in the way", async () => {
    const d = new Desk({ f: 'f\n', 'd/x': 'x\n' });
    await d.shell('a', 'rm -r f d; mkdir f');
    d.run('echo me > f/mine; echo me > d');
    const before = treeOf(d.project);
    assert.deepEqual(await d.revert(), {
      'd/x': `conflict: ${d.file('d')} is no longer a folder`,
      f: 'conflict: it is now a folder with other files in it',
    });
    assert.deepEqual([treeOf(d.project), d.api.pastReverts()], [before, []]);
  });
});

onPosix('an awkward revert', () => {
  it('does not bring a line back twice', async () => {
    const d = new Desk({ f: text('1 2 3') });
    await d.edit('a', 'f', text('1 3'));
    await d.revert();
    put(d.file('f'), text('1 2 me'));
    await d.revert();
    assert.equal(d.onDisk('f'), text('1 2 me'));
  });

  it('follows a file that has been saved with a byte order mark since', async () => {
    const d = new Desk({ f: text('1 2') });
    await d.edit('a', 'f', text('a 2'));
    put(d.file('f'), latin1(BOM + text('a me', '\r\n')));
    await d.sync();
    assert.deepEqual(d.api.blame([d.file('f')], latin1(d.onDisk('f'))).lines, [0, null]);
    await d.revert();
    assert.equal(d.onDisk('f'), BOM + text('1 me', '\r\n'));
  });

  it('is not undone by deleting the only copy of a renamed file', async () => {
    const d = new Desk({ f: text('1 2') });
    await d.shell('a', 'mv f g');
    d.run('echo me >> g');
    await d.revert();
    put(d.file('g'), 'other');
    assert.match(d.undo().f, /may be the only copy/);
    d.run('rm g');
    d.undo();
    assert.deepEqual(treeOf(d.project), { g: `644 ${text('1 2 me')}` });
  });

  it('keeps every file of a chain of moves whose first cannot come back', async () => {
    const d = new Desk({ 'log/1': 'one', 'log/2': 'two', 'log/3': 'three', other: '1' });
    await d.shell('a', 'mv log/2 log/3; mv log/1 log/2; printf 2 > other');
    put(d.file('log/1'), 'mine');
    const before = treeOf(d.project);
    const told = await d.revert({ paths: [[d.file('log')]] });
    assert.deepEqual(Object.keys(told), ['log/1', 'log/2', 'log/3']);
    assert.match(told['log/3'], /it holds what .*log\/1 held/);
    assert.deepEqual(treeOf(d.project), before);
  });

  it('swaps two UTF-16 files back exactly, and says why they have no blame', async () => {
    const d = new Desk({ f: '\xff\xfef\0\n\0', g: '\xff\xfeg\0\n\0' });
    d.run('chmod 444 f g');
    const before = treeOf(d.project);
    await d.shell('a', 'mv f t; mv g f; mv t g');
    assert.match(cli(d, ['blame', 'f']).stderr, /UTF-16/);
    assert.deepEqual([cli(d, ['revert', '--yes', 'a']).code, treeOf(d.project)], [0, before]);
  });

  it('does not call a file reverted that it could not write', async () => {
    const d = new Desk({ f: '1' });
    await d.edit('a', 'f', '2');
    await d.revert();
    d.undo();
    // Permissions would not stop a test that runs as root. A folder in the draft's place does.
    d.run(`mkdir .agent-lineage-${shortHash('f')}.tmp`);
    const { id, files } = d.api.revert({ session: 'a' }, [], d.api.planRevert({ session: 'a' }, []));
    assert.deepEqual(
      [id, files[0].outcome.kind, d.api.pastReverts(), d.api.files('a').files[0].revertedAt],
      [null, 'refused', [], null],
    );
  });

  it('says which calls it knows nothing of, as the patch does', async () => {
    const d = new Desk({ f: '1' });
    await d.edit('a', 'f', '2');
    await d.hook('a', 'PostToolUse', { tool_name: 'Novel', tool_use_id: 'missed' });
    for (const args of [['revert', '--dry-run'], ['diff']])
      assert.match(cli(d, [...args, 'a']).stderr, /1 call could not be observed/);
  });
});

onPosix("a folder's mark", () => {
  it('does not reach a file that was moved out of it', async () => {
    const d = new Desk({ 'src/moved': 'moved\n' });
    await d.shell('a', 'mkdir lib; mv src/moved lib; echo new > src/new');
    await d.sync();
    d.api.markAllReviewed({ session: 'a', paths: [[d.file('src')]] }, true);
    assert.equal(d.api.summary('a').fates.waiting.files, 1);
  });
});

onPosix('an awkward patch', () => {
  it("leaves out git's own files and those of a worktree inside the checkout", async () => {
    const d = new Desk({ f: '1\n', '.gitignore': 'trees\n' });
    d.run(`${INIT}; git clone -q . ../clone; git worktree add -q trees/w`);
    await d.edit('a', 'f', 'main\n');
    await d.edit('a', '.git/info/exclude', 'x\n');
    await d.shell('a', 'echo tree > f', { cwd: d.file('trees/w') });
    for (const [cwd, result] of [
      [d.project, 'main\n'],
      [d.file('trees/w'), 'tree\n'],
    ]) {
      const { bytes, stderr } = cli(d, ['diff', 'a'], cwd);
      put(d.file('../patch'), bytes);
      assert.equal(d.run('cd ../clone; git checkout -q .; git apply ../patch; cat f'), result);
      assert.equal(stderr.match(/is left out/g).length, 2);
    }
  });

  it("does not vouch for its lines across a deleted child's change", async () => {
    const d = new Desk({ f: text('1 2 3 4') });
    await d.edit('a', 'f', text('a 2 3 4'));
    put(d.file('f'), text('a me 3 4'));
    await d.edit('a/helper', 'f', text('a me child 4'));
    await d.edit('a', 'f', text('a me child z'));
    await d.sync();
    await d.api.delete('helper');
    const [{ own, outside }] = (await d.files()).files;
    assert.deepEqual([own, outside.between], [{ kind: 'mixed', reason: 'unknown' }, false]);
    assert.match(d.api.patch({ session: 'a' }, d.project).warnings.join(), /may also hold/);
  });
});
