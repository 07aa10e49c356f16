import assert from 'node:assert/strict';
import { stripVTControlCharacters } from 'node:util';
import { COMMIT, INIT } from '../../capture/workplace';
import { expire } from '../../changes/blame/expire';
import { text } from '../../changes/desk';
import { BASE, Checkout, edited } from '../../changes/fate/checkout';
import { onPosix } from '../../support/skipping';
import { inWindow, linesWiderThan, withTerminal } from '../../support/terminal';

const LONG_NAME = 'packages/storefront/src/components/checkout/CreditCard.tsx';

onPosix('files', () => {
  it('groups by fate, with paths from the current folder, and prints each title once', async () => {
    const c = new Checkout({ f: text(BASE), g: text(BASE), 'src/h': text(BASE) });
    await c.prompt('a', 'p1', 'Fix the login');
    await c.write('a', `${BASE} alpha`, 'src/h');
    c.run(COMMIT);
    for (const name of ['f', 'g']) await c.write('a', `${BASE} alpha`, name);
    await c.hook('a', 'Stop');
    await c.prompt('b', 'p1', 'Add a header');
    for (const name of ['f', 'g']) await c.write('b', `beta ${BASE} alpha`, name);
    await c.sync();
    const [a, b] = ['a', 'b'].map((name) => c.api.session(name).id.slice(0, 8));
    assert.deepEqual(c.cli(['files', 'a'], c.file('src')).stdout.split('\n'), [
      `${a}  Fix the login (Claude Code)`,
      '3 files +3 -0, on main, 2 to review',
      '',
      'To review, not committed',
      `  modified:  ../f  +1    changed since by ${b}`,
      `  modified:  ../g  +1    changed since by ${b}`,
      '',
      `Committed in ${c.head().slice(0, 7)}`,
      '  modified:  h  +1',
      '',
      'Sessions named above',
      `  ${b}  Add a header (Claude Code)`,
      '',
      `  (use "agent-lineage diff --unreviewed ${a}" to read what is to review)`,
      `  (use "agent-lineage reviewed ${a}" to mark it as reviewed)`,
      '',
    ]);
  });

  it('tells a stash from its pop, even when one script ran both', async () => {
    const script = 'if git diff --quiet; then git stash pop -q; else git stash -q; fi';
    const c = new Checkout({ f: text(BASE), toggle: script }, INIT);
    await c.write('a', `${BASE} alpha`);
    for (const command of ['git stash -q', 'git stash pop -q', 'sh toggle', 'sh toggle'])
      await c.shell('a', command);
    assert.deepEqual(c.cli(['files', 'a']).stdout.match(/(?<=\d\d:\d\d {2}).*/g), [
      '1 file -1  git stash -q',
      '1 file +1  git stash pop -q',
      '1 file -1  sh toggle (git stash)',
      '1 file +1  sh toggle (git stash)',
    ]);
  });
});

withTerminal('files on a terminal', () => {
  it('keeps warnings in the window, and columns in line beside wide names and a long one', async () => {
    const c = new Checkout({ f: text(BASE), 認証: text(BASE), [LONG_NAME]: text(BASE) });
    for (const name of ['f', '認証']) await c.write('a', `${BASE} alpha`, name);
    await c.write(null, `mine ${BASE}`, LONG_NAME);
    await c.shell('a', `git checkout ${LONG_NAME}`);
    const shown = inWindow(c, 'files a');
    assert.match(shown, /modified: {2}f {5}\+1\n {2}modified: {2}認証 {2}\+1\n/);
    assert.match(shown, /CreditCard\.tsx +-1\n +erased 1 of your lines/);
    assert.deepEqual(linesWiderThan(80, shown), []);
  });

  it('says that contents have expired, and does not count their lines as none', async () => {
    const c = await edited();
    await expire(c);
    assert.match(
      inWindow(c, 'files a', { env: { NO_COLOR: '1' } }),
      /\n1 file, on main\n[^]* f +contents expired\n/,
    );
  });

  it('has colour unless NO_COLOR is set, as has diff', async () => {
    const c = await edited();
    const env = { TERM: 'xterm-256color' };
    for (const command of ['files a', 'diff a']) {
      const coloured = inWindow(c, command, { env });
      assert.ok(coloured.includes('\x1b[32m+'), coloured);
      assert.equal(
        inWindow(c, command, { env: { ...env, NO_COLOR: '1' } }),
        stripVTControlCharacters(coloured),
      );
    }
    assert.equal(inWindow(c, 'diff a'), c.cli(['diff', 'a']).stdout);
  });

  it('is followed by a stage that gives each reason once', async () => {
    const c = new Checkout({ f: text(BASE), g: text(BASE) });
    for (const [who, word] of [
      ['a', 'alpha'],
      ['b', 'beta'],
    ])
      for (const name of ['f', 'g']) await c.write(who, `${BASE} ${word}`, name);
    const shown = inWindow(c, 'stage --dry-run b; test $? = 1');
    assert.equal(shown.match(/Left out: /g).length, 1);
    assert.match(shown, /\n {2}f\n {2}g\n/);
    assert.deepEqual(linesWiderThan(80, shown), []);
  });
});
