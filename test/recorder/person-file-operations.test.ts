import assert from 'node:assert/strict';
import {
  beginFileOperation,
  MOST_FILES_READ,
  reportFileOperation,
} from '../../src/recorder/person-file-operations';
import { NONE, nextMoment, repository, Workplace } from '../capture/workplace';
import { ignoreCaseIn } from '../support/caseless-disk';
import { onPosix } from '../support/skipping';

/** The person does in the editor what the command does. */
function operate(w, command, { from, to }) {
  const operation = beginFileOperation(
    w.store,
    [{ from: from && w.file(from), to: to && w.file(to) }],
    new Date(),
  );
  w.run(command);
  nextMoment();
  if (operation) reportFileOperation(w.store, operation, new Date());
  nextMoment();
}

onPosix("a person's file operation during a command", () => {
  const FILES = { f: 'f\n', g: 'g\n', 'dir/one': '1\n', 'dir/sub/two': '2\n' };
  const OPERATIONS = {
    ': > new': { to: 'new' },
    'cp f copy': { to: 'copy' },
    'cp -R dir copy': { to: 'copy' },
    'mv f dir/f': { from: 'f', to: 'dir/f' },
    'mv f g': { from: 'f', to: 'g' },
    'mv f F': { from: 'f', to: 'F' },
    'mv dir other': { from: 'dir', to: 'other' },
    'mv link other': { from: 'link', to: 'other' },
    'mv dir ../outside': { from: 'dir', to: '../outside' },
    'rm f': { from: 'f' },
    'rm -r dir': { from: 'dir' },
  };
  for (const [command, move] of Object.entries(OPERATIONS)) {
    it(`is not the agent's: ${command}`, async () => {
      const w = repository(FILES, 'ln -s dir link');
      const { end } = await w.begin('a', 'Bash', { command: 'make' });
      operate(w, command, move);
      w.run('echo made > made');
      await end();
      await w.expect([['made', NONE, 'made\n']]);
    });
  }

  it('leaves the agent what it wrote before and after a rename', async () => {
    const w = repository(FILES);
    const { end } = await w.begin('a', 'Bash', { command: 'make' });
    w.run('echo early >> f');
    operate(w, 'mv f h', { from: 'f', to: 'h' });
    w.run('echo late >> h');
    await end();
    await w.expect([
      ['f', 'f\n', 'f\nearly\n'],
      ['h', 'f\nearly\n', 'f\nearly\nlate\n'],
    ]);
  });

  it("is not the agent's if it changes only a name's case, on a disk that ignores case", async function () {
    const w = new Workplace();
    ignoreCaseIn(w.project, this);
    w.run('echo 1 > button; mkdir dir; echo 2 > dir/two');
    const { end } = await w.begin('a', 'Bash', { command: 'make' });
    operate(w, 'mv button step; mv step Button', { from: 'button', to: 'Button' });
    operate(w, 'mv dir step; mv step Dir', { from: 'dir', to: 'Dir' });
    await end();
    await w.expect([]);
  });

  for (const [program, from] of [['mv', '.env'], ['cp']]) {
    it(`stores nothing of a secret under its new name: ${program}`, async () => {
      const w = repository({}, 'echo HUNTER2 > .env');
      const { end } = await w.begin('a', 'Bash', { command: 'make' });
      operate(w, `${program} .env notes`, { from, to: 'notes' });
      await end();
      assert.ok(!w.hooks.storeText().includes('HUNTER2'));
      await w.expect([]);
    });
  }

  it('stores nothing of files that no call watches', async () => {
    const w = repository({}, 'mkdir ../private; echo DIARY > ../private/d');
    await w.begin('a', 'Bash', { command: 'make' });
    operate(w, 'rm -r ../private', { from: '../private' });
    assert.ok(!w.hooks.storeText().includes('DIARY'));
  });

  it('makes the files past the limit of a huge folder shared', async () => {
    const names = Array.from({ length: MOST_FILES_READ + 2 }, (_, index) => `huge/${index}`);
    const w = repository(Object.fromEntries(names.map((name) => [name, name])));
    const { end } = await w.begin('a', 'Bash', { command: 'make' });
    operate(w, 'rm -r huge', { from: 'huge' });
    await end();
    assert.deepEqual(
      (await w.receipts('a')).map(({ attribution }) => attribution),
      ['shared', 'shared'],
    );
  });
});
