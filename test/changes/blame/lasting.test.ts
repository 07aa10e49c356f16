import assert from 'node:assert/strict';
import { inflateRawSync } from 'node:zlib';
import { updateSettings } from '../../../src/store/settings';
import { COMMIT } from '../../capture/workplace';
import { Events, lines as asStream } from '../../ledger/story';
import { put } from '../../recorder/recording';
import { onPosix } from '../../support/skipping';
import { text } from '../desk';
import { Checkout, edited, EDITED } from '../fate/checkout';
import { expire } from './expire';

const HEAD = 'import fs from "fs"\n\nfunction old() {\n  return 1\n}\n';
const RETRY = 'function retry(job){\n  return run(job, {times: 3, label: "again"})\n}\n';
const TAIL = 'export default old\n';
const FORMATTED = `import fs from 'fs';

function old() {
  return 1;
}
function retry(job) {
  return run(job, {
    times: 3,
    label: 'again',
  });
}
export default old;
`;
const SQUASH = `git checkout -q main; git merge -q --squash work; ${COMMIT}; git branch -q -D work
  git reflog expire --expire=now --all; git gc -q --prune=now`;

const kept = (c) => c.context.ledger.all('SELECT * FROM kept_lines');
const authors = async (c, name = 'f') => (await c.blame(name)).replace(/\/\S+/g, '');

function* orders(steps) {
  if (steps.length === 0) yield [];
  for (const first of steps)
    for (const rest of orders(steps.filter((step) => step !== first))) yield [first, ...rest];
}

onPosix('blame after the contents have expired', () => {
  for (const formatter of ['the person', 'a session'])
    for (const order of orders(['formatter', 'squash', 'expiry']))
      it(`finds the prompt after ${order.join(', ')}, when ${formatter} formats`, async () => {
        const c = new Checkout({ f: HEAD + TAIL });
        c.run('git checkout -q -b work');
        await c.prompt('a', 'p1', 'Retry failed jobs');
        await c.edit('a', 'f', HEAD + RETRY + TAIL, { prompt_id: 'p1' });
        c.run(COMMIT);
        for (const step of order) {
          if (step === 'expiry') await expire(c);
          else if (step === 'squash') c.run(SQUASH);
          else {
            if (formatter === 'a session') await c.edit('b', 'f', FORMATTED);
            else put(c.file('f'), FORMATTED);
            c.run(COMMIT);
          }
        }
        assert.equal(await authors(c), '- - - - - a a a a a a -');
        const { changes, lines } = c.api.blame([c.file('f')], Buffer.from(FORMATTED));
        assert.deepEqual(
          [changes[lines[7]].prompt, changes[lines[7]].after.reason],
          ['Retry failed jobs', 'expired'],
        );
      });

  for (const order of [
    ['a', 'b'],
    ['b', 'a'],
  ])
    it(`names the author and the formatter throughout, when ${order[0]} expires first`, async () => {
      const c = new Checkout({ f: HEAD + TAIL });
      await c.edit('a', 'f', HEAD + RETRY + TAIL);
      await c.edit('b', 'f', FORMATTED);
      const before = await c.blame();
      assert.equal(before, '-/b - - -/b - a/b a/b a/b a/b a/b a -/b');
      for (const session of order) {
        await expire(c, session);
        assert.equal(await c.blame(), before);
      }
      put(c.file('f'), FORMATTED.replace('  return 1;', '\treturn 1;'));
      assert.match(await c.blame(), /^-\/b - - - - a/);
    });

  it('keeps lines that the person and then another session laid out anew before any commit', async () => {
    const c = new Checkout({ f: HEAD + TAIL });
    await c.edit('a', 'f', HEAD + RETRY + TAIL);
    put(c.file('f'), HEAD + RETRY.replace('  return', '\treturn') + TAIL);
    await c.edit('b', 'f', FORMATTED);
    for (const session of ['a', 'b']) {
      await expire(c, session);
      assert.equal(await authors(c), '- - - - - a a a a a a -');
    }
  });

  it('follows a rebase over other changes of the file, and a rename', async () => {
    const c = new Checkout();
    c.run('git checkout -q -b work');
    await c.write('a', EDITED);
    c.run(COMMIT);
    await expire(c);
    c.run('git checkout -q main');
    await c.write(null, 'one two three four 4b five six');
    c.run(
      `${COMMIT}; git checkout -q work; git rebase -q main; git mv f g; ${COMMIT}; git gc -q --prune=now`,
    );
    assert.equal(await c.blame('g'), '- a - - - - - -');
  });

  it('follows a new file that the person renamed before its first commit', async () => {
    const c = new Checkout();
    await c.edit('a', 'draft', RETRY);
    c.run(`mv draft retry; ${COMMIT}`);
    await expire(c);
    assert.equal(await c.blame('retry'), 'a a a');
    assert.equal(JSON.parse(c.cli(['trace']).stdout).files[0].path, 'retry');
    c.run(`git mv retry again; ${COMMIT}`);
    assert.equal(await c.blame('again'), 'a a a');
  });

  it('keeps work that was uncommitted, stashed, on another branch or outside git', async () => {
    for (const [away, back] of [
      ['true', COMMIT],
      ['git stash -q', 'git stash pop -q'],
      [`git checkout -q -b side; ${COMMIT}; git checkout -q main`, 'git merge -q side'],
      ['rm -rf .git', 'true'],
    ]) {
      const c = await edited();
      c.run(away);
      await expire(c);
      c.run(back);
      assert.equal(await c.blame(), '- a - - - -', away);
    }
  });

  it("keeps nothing of work that was discarded, so the same line typed later is nobody's", async () => {
    const c = await edited();
    c.run('git checkout -q f');
    await expire(c);
    await c.write(null, EDITED);
    assert.deepEqual([await c.blame(), kept(c)], ['- - - - - -', []]);
  });

  it('gives a line to the later of two sessions that wrote it', async () => {
    const c = await edited();
    c.run(`${COMMIT}; git revert --no-edit HEAD`);
    await c.write(null, 'one two three four five six');
    await c.write('b', `${EDITED} six`);
    await expire(c);
    assert.equal(await c.blame(), '- b - - - - -');
  });

  for (const when of ['before', 'after'])
    it(`keeps the author of what another session cherry-picks ${when} the expiry`, async () => {
      const c = new Checkout({ f: HEAD + TAIL });
      c.run('git checkout -q -b work');
      await c.edit('a', 'f', HEAD + RETRY + TAIL);
      c.run(`${COMMIT}; git checkout -q main`);
      if (when === 'after') await expire(c);
      await c.shell('b', 'git cherry-pick -n work');
      for (const session of ['a', 'b']) {
        await expire(c, session);
        assert.equal(await c.blame(), '- - - - - a/b a/b a/b -');
      }
    });

  it('gives a command the short line that it sets back to what an expired session wrote', async () => {
    const c = await edited();
    c.run(COMMIT);
    await c.write('b', 'one beta two three four five');
    c.run(COMMIT);
    await expire(c);
    await c.shell('c', 'sed s/beta/alpha/ f > g; cat g > f');
    assert.equal(await c.blame(), '- c - - - -');
  });

  it('goes on beside sessions that still have their contents', async () => {
    const c = await edited('one alpha beta gamma two three four five');
    await expire(c);
    await c.write('b', 'zero one alpha BETA gamma two three four five');
    assert.equal(await c.blame(), 'b - a b a - - - -');
  });

  for (const expiring of [
    [[], []],
    [['a'], ['b']],
    [['b'], ['a']],
  ])
    it(`follows a block to another file, with expiry of ${expiring.map((some) => some[0] ?? 'all').join(' then ')}`, async () => {
      const c = new Checkout({ f: HEAD, g: TAIL });
      await c.edit('a', 'f', HEAD + RETRY);
      await c.shell('b', 'tail -n 3 f >> g; git checkout -q f');
      for (const sessions of expiring) {
        await expire(c, ...sessions);
        assert.equal(await c.blame('g'), '- a/b a/b a/b');
      }
    });

  it('keeps a few bytes for each changed line, however long the file is', async () => {
    const lines = Array.from({ length: 5000 }, (_, at) => `line${at}`);
    const c = new Checkout({ f: text(lines.join(' ')) });
    await c.write('a', lines.toSpliced(2500, 0, 'unmistakable').join(' '));
    await expire(c);
    assert.deepEqual(
      kept(c).map(({ prints }) => inflateRawSync(prints).length),
      [5 * 8],
    );
    assert.equal((await c.blame()).split(' ').indexOf('a'), 2500);
  });

  it('goes on past a file that cannot be looked at', async () => {
    const c = await edited();
    const events = new Events(c.project);
    const paths = ['null\0byte', `${'deep/'.repeat(12_000)}f`, 'g'].map((name) => `${c.project}/${name}`);
    const stream = [events.start('p'), ...paths.map((path) => events.edit('p', path, null, 'theirs\n'))];
    put(c.file('g'), 'theirs\n');
    put(c.file('stream'), asStream(stream));
    assert.equal(c.cli(['import', 'stream']).code, 0);
    assert.deepEqual(
      c
        .json(['files', 'p'])
        .files.map(({ fate }) => fate)
        .sort(),
      ['pending', 'unknown', 'unknown'],
    );
    await expire(c);
    assert.deepEqual([await c.blame(), await c.blame('g')], ['- a - - - -', 'p']);
  });

  it("erases a deleted session's part, and no other", async () => {
    const c = new Checkout({ f: HEAD + TAIL });
    await c.edit('a', 'f', HEAD + RETRY + TAIL);
    await c.edit('b', 'f', FORMATTED);
    await expire(c);
    await c.api.delete('a');
    assert.equal(await c.blame(), '-/b - - -/b - -/b -/b -/b -/b -/b - -/b');
    await c.api.delete('b');
    assert.deepEqual(kept(c), []);
  });

  it("erases a deleted subagent's part, although its changes stay listed", async () => {
    const c = await edited();
    await c.hook('a/child', 'SubagentStart');
    await c.write('a/child', `${EDITED} omega`);
    await expire(c);
    assert.deepEqual([await c.blame(), kept(c).length], ['- a - - - - child', 2]);
    await c.api.delete('child');
    assert.deepEqual([await c.blame(), kept(c).length], ['- a - - - - -', 1]);
  });

  it("keeps a session's lines when the subagent that formatted them is deleted", async () => {
    const c = new Checkout({ f: HEAD + TAIL });
    await c.edit('a', 'f', HEAD + RETRY + TAIL);
    await c.hook('a/child', 'SubagentStart');
    await c.edit('a/child', 'f', FORMATTED);
    await expire(c);
    await c.api.delete('child');
    assert.equal(await authors(c), '- - - - - a a a a a a -');
  });

  it('leaves out a change that is disowned afterwards', async () => {
    const c = new Checkout();
    await c.shell('a', 'echo omega >> f');
    await expire(c);
    assert.equal(await c.blame(), '- - - - - a');
    assert.equal(c.cli(['disown', 'a', 'f']).code, 0);
    assert.equal(await c.blame(), '- - - - - -');
  });

  it('erases the fingerprints of a file that turns out to be a secret', async () => {
    const c = await edited();
    await expire(c);
    updateSettings(c.store, { secretPatterns: ['f'] });
    assert.deepEqual([c.api.prune().secrets.files, kept(c)], [1, []]);
  });
});
