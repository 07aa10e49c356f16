import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { COMMIT } from '../capture/workplace';
import { text } from '../changes/desk';
import { Review, reviewing } from '../changes/hunks/review';
import { inTerminal, withTerminal } from '../support/terminal';

withTerminal('revert -p', () => {
  const BOTH = 'ONE two \x1b[31mthree four five beta omega';

  async function answered(answers, words = 'a') {
    const r = await reviewing('ONE two \x1b[31mthree four five omega');
    await r.write('b', BOTH);
    await r.write('a', 'brand new', 'g');
    return { r, ...inTerminal(r, `revert -p ${words}`, answers.replace(/./g, '$&\n')) };
  }

  it("undoes the chosen hunks and files as one revert, and leaves another session's line", async () => {
    const { r, status, stdout } = await answered('y?nyy');
    assert.match(stdout, /f:1.*-one.*\+ONE.*\(1\/3\) Undo this hunk\?.*a: undo it and the rest/s);
    assert.match(stdout, /\+\\u001b\[31mthree/);
    assert.deepEqual(
      [status, r.onDisk('f'), existsSync(r.file('g'))],
      [0, text('one two \x1b[31mthree four five beta'), false],
    );
    await r.sync();
    assert.deepEqual([r.undo(), r.onDisk('f')], [{ f: 'restore', g: 'recreate' }, text(BOTH)]);
  });

  it('leaves the rest to a later revert of the whole session', async () => {
    const { r } = await answered('nyq');
    assert.deepEqual(
      [r.onDisk('f'), r.onDisk('g')],
      [text('ONE two three four five beta omega'), text('brand new')],
    );
    await r.revert();
    assert.equal(r.onDisk('f'), text('one two three four five beta'));
  });

  it('takes the rest of a file at once, and only the files that are named', async () => {
    const { r } = await answered('na', 'a f');
    assert.deepEqual(
      [r.onDisk('f'), r.onDisk('g')],
      [text('ONE two three four five beta'), text('brand new')],
    );
  });

  it('writes nothing in a dry run, if the input ends early, or without a terminal', async () => {
    const [dry, cut] = [await answered('ay', '--dry-run a'), await answered('y')];
    assert.match(dry.stdout, /f +restore; 3 hunks/);
    const piped = cut.r.cli(['revert', '-p', 'a']);
    assert.match(piped.stderr, /needs a terminal/);
    assert.deepEqual([dry.status, cut.status, piped.code], [0, 1, 1]);
    for (const { r } of [dry, cut]) assert.equal(r.onDisk('f'), text(BOTH));
  });

  for (const command of ['mv n m', 'chmod +x n', 'rm n']) {
    it(`takes back \`${command}\`, and not the committed work before it`, async () => {
      const r = await reviewing('one alpha two three four five');
      await r.write('a', 'brand new words', 'n');
      r.run(COMMIT);
      await r.shell('a', command);
      assert.equal(inTerminal(r, 'revert -p a', 'y\n').status, 0);
      assert.equal(r.run('git status -s'), '');
    });
  }

  it("gives back the person's lines as they were before the session converted the file", async () => {
    const [r, found] = [new Review({ f: 'one\r\n' }), 'mine\r\none\r\nyours'];
    r.save('f', found);
    await r.edit('a', 'f', 'mine\none\nyours\nalpha\n');
    assert.deepEqual([inTerminal(r, 'revert -p a', 'a\n').status, r.onDisk('f')], [0, found]);
  });

  it('refuses a file that changed while its hunks were shown', async () => {
    const r = await reviewing('ONE two three four five');
    await r.sync();
    const selection = { session: 'a', paths: [], hunks: r.api.pendingHunks({ session: 'a' }) };
    await r.write(null, 'mine ONE two three four five');
    assert.deepEqual(await r.revert(selection), { f: 'it has changed since its hunks were shown' });
  });
});
