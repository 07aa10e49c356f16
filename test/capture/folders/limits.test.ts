import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { readdirSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { SNAPSHOT_IDLE_MS, sweepSnapshots } from '../../../src/recorder/sweep-snapshots';
import { namesIn } from '../../../src/store/folder';
import { updateSettings } from '../../../src/store/settings';
import { put } from '../../recorder/recording';
import { onPosix } from '../../support/skipping';
import { storeFilesHolding } from '../../support/store-search';
import { COMMIT, NONE, repository, Workplace } from '../workplace';

const MIB = 2 ** 20;

const bytesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .reduce((sum, entry) => sum + statSync(join(entry.parentPath, entry.name)).size, 0);

const manyFiles = (count) =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`d${n % 9}/${n}`, `${n}`]));

/** Every look at the clock costs a millisecond, so a budget runs out by the work done and not by the machine's load. */
function withTickingClock(w, hookBudgetMs) {
  let now = Date.now();
  w.hooks.clock.now = () => new Date(now++);
  updateSettings(w.store, { hookBudgetMs });
}

onPosix('the time budget', () => {
  it('case 9: the first hook in a checkout copies none of its files', async () => {
    const w = repository({ ...manyFiles(300), big: 'x'.repeat(MIB) });
    const { end } = await w.begin('a', 'Bash', {});
    assert.ok(bytesIn(w.store.snapshots) < 2000);
    w.run('printf new > d0/0');
    await end();
    await w.expect([['d0/0', '0', 'new']]);
  });

  it('case 9: a git that does not answer is stopped, and the call is an unknown change', async () => {
    const w = repository({ f: '1' });
    put(join(w.hooks.dir, 'shims', 'git'), '#!/bin/sh\nexec sleep 600\n');
    w.run('chmod +x ../shims/git');
    w.hooks.env.PATH = `${w.hooks.dir}/shims:${w.hooks.env.PATH}`;
    updateSettings(w.store, { hookBudgetMs: 100 });
    await w.shell('a', 'printf 2 > f');
    assert.deepEqual(await w.changes(), []);
    assert.match((await w.unknown()).join(), /time budget of 100 ms ran out/);
  });

  it('case 9: a folder that cannot be walked in time is an unknown change', async () => {
    const w = new Workplace(manyFiles(300));
    withTickingClock(w, 100);
    await w.shell('a', 'printf new > d0/0');
    assert.deepEqual(await w.changes(), []);
    assert.match((await w.unknown()).join(), /time budget of 100 ms ran out/);
  });

  it('leaves the largest files uncopied, and still tells that they changed', async () => {
    const w = new Workplace({ ...manyFiles(300), largest: 'the largest' });
    withTickingClock(w, 1200);
    await w.shell('a', 'printf new | tee d0/0 largest');
    await w.expect([
      ['d0/0', '0', 'new'],
      ['largest', '<not-captured>', 'new'],
    ]);
  });
});

onPosix('the size of the store', () => {
  it('case 10: a sparse 5 GB file is never read, and is too large once it changes', async () => {
    const w = repository({}, 'touch huge');
    truncateSync(w.file('huge'), 5 * 2 ** 30);
    w.run('touch -a -t 200101010000 huge');
    const { atimeMs } = statSync(w.file('huge'));
    for (let call = 0; call < 20; call++) await w.shell('a', 'true');
    await w.expect([]);
    await w.shell('a', 'printf x >> huge');
    await w.expect([['huge', '<too-large>', '<too-large>']]);
    assert.equal(statSync(w.file('huge')).atimeMs, atimeMs);
    assert.ok(bytesIn(w.store.snapshots) < 2000);
  });

  it('a committed file past the limit is listed without its contents', async () => {
    const w = repository({ shrinks: '123456', stays: '123456', grows: '1' });
    updateSettings(w.store, { maxFileBytes: 5 });
    await w.shell('a', 'printf 1 > shrinks; printf 123456 > grows; touch stays');
    await w.expect([
      ['grows', '1', '<too-large>'],
      ['shrinks', '<too-large>', '1'],
    ]);
  });

  for (const [kind, setUp, copies] of [
    ['committed', COMMIT, 0],
    ['untracked', ':', 1],
  ]) {
    it(`case 11: it grows with the edits only, beside unchanged ${kind} images`, async () => {
      const w = repository();
      for (const n of [1, 2, 3, 4]) put(w.file(`${n}.png`), randomBytes(MIB));
      w.run(`${setUp}; sleep 0.05`);
      for (let call = 0; call < 25; call++) await w.shell('a', `echo ${call} >> notes`);
      assert.ok(bytesIn(w.store.snapshots) < copies * 4 * MIB + 5000);
      assert.equal((await w.changes()).length, 25);
      await w.hook('a', 'SessionEnd');
      assert.ok(bytesIn(w.store.root) < 2 * MIB);
    });
  }

  it('keeps a snapshot while a call needs it, and not once it lies idle', async () => {
    const w = repository({}, 'printf untouched > idle; printf 1 > f');
    const sweepLater = () => sweepSnapshots(w.store, Date.now() + 2 * SNAPSHOT_IDLE_MS, SNAPSHOT_IDLE_MS);
    const { end } = await w.begin('a', 'Bash', {});
    await w.shell('b', 'true');
    await w.hook('b', 'SessionEnd');
    sweepLater();
    w.run('printf 2 > f');
    await end();
    await w.expect([['f', '1', '2']]);
    sweepLater();
    assert.deepEqual([namesIn(w.store.snapshots), storeFilesHolding(w.store, 'untouched')], [[], []]);
  });
});

onPosix('secrets in a shell call', () => {
  const KEY = ['-----BEGIN', 'PRIVATE KEY-----'].join(' ');
  const HIDDEN = '<excluded>';
  const assertUnseen = (w) => assert.deepEqual(storeFilesHolding(w.store, 'swordfish'), []);

  /** No file of the store holds the secret while the call is open, in the inbox, or in the ledger. */
  async function check(w, command, expected, closing = {}) {
    const { end } = await w.begin('a', 'Bash', { command });
    assertUnseen(w);
    w.run(command);
    await end('PostToolUse', closing);
    assertUnseen(w);
    assert.deepEqual(await w.changes(), expected);
    assertUnseen(w);
  }

  for (const [kind, make] of Object.entries({
    committed: repository,
    ignored: (files) => repository({ ...files, '.gitignore': '.env\n' }),
    'outside git': (files) => new Workplace(files),
  })) {
    it(`keeps out a secret that is ${kind}, and the command that wrote it`, async () => {
      await check(make({ '.env': 'A=swordfish1' }), 'echo B=swordfish2 >> .env; printf x > f', [
        ['.env', HIDDEN, HIDDEN],
        ['f', NONE, 'x'],
      ]);
    });

    it(`keeps out a copy of a secret that is ${kind}, also in the next call`, async () => {
      const w = make({ '.env': 'A=swordfish' });
      await check(w, 'cp .env copy', [['copy', NONE, HIDDEN]]);
      await check(w, 'true', [['copy', NONE, HIDDEN]]);
    });
  }

  it('keeps out a secret that is moved', async () => {
    const w = repository({}, 'echo A=swordfish > .env');
    const expected = [
      ['.env', HIDDEN, NONE],
      ['plain', NONE, HIDDEN],
    ];
    await check(w, 'mv .env plain', expected);
    await check(w, 'true', expected);
  });

  it("knows a private key by its contents, and the user's patterns", async () => {
    const w = repository({ committed: `${KEY} swordfish` }, `echo "${KEY} swordfish" > untracked`);
    updateSettings(w.store, { secretPatterns: ['*.token'] });
    await check(w, 'rm committed untracked; echo swordfish > a.token', [
      ['a.token', NONE, HIDDEN],
      ['committed', HIDDEN, NONE],
      ['untracked', HIDDEN, NONE],
    ]);
  });

  it('withholds a command that goes on unobserved', async () => {
    await check(repository(), ': swordfish', [], { tool_response: { backgroundTaskId: 't' } });
  });

  it('keeps a command that only ran beside a secret', async () => {
    const w = repository({ '.env': 'A=swordfish' });
    await w.shell('a', 'wc -c < .env > size');
    assert.deepEqual(
      (await w.receipts('a')).map(({ command }) => command),
      ['wc -c < .env > size'],
    );
  });
});
