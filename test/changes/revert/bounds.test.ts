import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isTroubleWithFile } from '../../../src/changes/revert/surroundings';
import { shortHash } from '../../../src/text/short-hash';
import { INIT } from '../../capture/workplace';
import { Story } from '../../ledger/story';
import { put } from '../../recorder/recording';
import { runCli } from '../../support/cli';
import { onPosix } from '../../support/skipping';
import { Desk, text } from '../desk';

onPosix('where a revert may write', () => {
  /** A producer that names `folder` as its own reports a change of `path`. Both are relative to the home folder. */
  async function revertReported(folder, path, checkout) {
    const story = new Story();
    const inHome = (name) => join(story.box.home, name);
    story.cwd = inHome(folder);
    for (const each of [folder, `${checkout}/.git`]) mkdirSync(inHome(each), { recursive: true });
    put(inHome(path), 'after');
    await story.import(story.start('a'), story.edit('a', inHome(path), 'before', 'after'));
    runCli(story.box, ['revert', '--yes', 'a']);
    return readFileSync(inHome(path), 'utf8');
  }

  it('is the whole checkout around the folder that a session names', async () =>
    assert.equal(await revertReported('repo/app', 'repo/lib/f', 'repo'), 'before'));

  it('is not a home folder that is a checkout, or that a producer names', async () => {
    assert.equal(await revertReported('app', '.profile', '.'), 'after');
    assert.equal(await revertReported('.', '.profile', 'repo'), 'after');
    assert.equal(await revertReported('..', '.profile', 'repo'), 'after');
  });

  it('is another checkout in which the hook saw the session work', async () => {
    const d = new Desk({ f: '1\n' });
    d.run(`${INIT}; git worktree add -q ../side; git clone -q . ../clone; mkdir ../loose`);
    await d.shell('a', 'echo agent >> f', { cwd: d.file('../side') });
    await d.edit('a', '../clone/f', 'agent\n');
    await d.edit('a', '../loose/f', 'agent\n');
    assert.deepEqual(await d.revert(), {
      '../clone/f': 'restore',
      '../loose/f': "it lies outside the session's folders",
      '../side/f': 'restore',
    });
  });

  it('is not a project folder that has moved, nor a worktree inside it that has gone', async () => {
    const d = new Desk({ f: '1\n', '.gitignore': 'trees\n' });
    d.run(`${INIT}; git worktree add -q trees/w`);
    await d.shell('a', 'rm f', { cwd: d.file('trees/w') });
    d.run('git worktree remove --force trees/w');
    assert.match((await d.revert())['trees/w/f'], /trees\/w has been moved or removed/);

    await d.shell('b', 'rm f');
    await d.sync();
    d.run('mv "$PWD" ../moved');
    const { files } = d.api.revert({ session: 'b' }, [], d.api.planRevert({ session: 'b' }, []));
    assert.match(d.told(files).f, /has been moved or removed/);
    assert.equal(existsSync(d.project), false);
  });

  it('is a subfolder that the session worked in and then removed', async () => {
    const d = new Desk({ 'sub/f': '1\n' });
    d.run(INIT);
    await d.shell('a', 'ls', { cwd: dirname(d.file('sub/f')) });
    await d.shell('a', 'rm -r sub');
    assert.deepEqual(await d.revert(), { 'sub/f': 'recreate' });
  });
});

describe('trouble with a file', () => {
  it('refuses only that file among many, and leaves it out of the undo', async () => {
    const names = [...'abcdefgh'];
    const d = new Desk(Object.fromEntries(names.map((name) => [name, 'old'])));
    for (const name of names) await d.edit('a', name, 'new');
    await d.sync();
    // A folder in the draft's place stops even a test that runs as root.
    mkdirSync(d.file(`.agent-lineage-${shortHash('e')}.tmp`));
    const { files } = d.api.revert({ session: 'a' }, [], d.api.planRevert({ session: 'a' }, []));
    assert.deepEqual(
      files.map(({ outcome }, index) => [outcome.kind, d.onDisk(names[index])]),
      names.map((name) => (name === 'e' ? ['refused', 'new'] : ['restore', 'old'])),
    );
    assert.equal(d.api.pastReverts()[0].files, 7);
  });

  it('is an error of the system, and not a fault in our own code', () => {
    const thrownBy = (path) => {
      try {
        return readFileSync(path);
      } catch (error) {
        return error;
      }
    };
    assert.deepEqual([join(__dirname, 'none'), undefined].map(thrownBy).map(isTroubleWithFile), [
      true,
      false,
    ]);
  });
});

onPosix('a revert of a file that has since become a secret', () => {
  it('is refused, because it would save a copy', async () => {
    const d = new Desk({ 'app.ini': text('1 2 3 4 5 6') });
    await d.edit('a', 'app.ini', text('own 1 2 3 4 5 6'));
    await d.shell('b', 'mv app.ini secrets.ini');
    d.run('echo password >> secrets.ini');
    assert.match((await d.revert())['secrets.ini'], /now counts as a secret/);
  });
});
