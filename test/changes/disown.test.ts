import assert from 'node:assert/strict';
import { relative } from 'node:path';
import { updateSearchIndex } from '../../src/ledger/search/indexing';
import { apiOf, openContext } from '../../src/service/service';
import { breakPageOf } from '../e2e/faults/support/damage';
import { danglingReferences } from '../ledger/contract/integrity';
import { onPosix } from '../support/skipping';
import { contentsOf, text } from './desk';
import { BASE, Checkout } from './fate/checkout';

const APPEND = 'echo six >> f';

/** The change is made while a command of each session runs. */
async function overlap(c, sessions, change = APPEND) {
  const calls = [];
  for (const who of sessions) calls.push(await c.begin(who, 'Bash', { command: 'make' }));
  c.run(change);
  for (const { end } of calls) await end();
  await c.sync();
  return c;
}

const sharedBy = (...sessions) => overlap(new Checkout(), sessions);

const disown = (c, session, name = 'f') => c.api.disown({ session, paths: [[c.file(name)]] });

function takeBack(c, session, name = 'f') {
  c.api.undoDisown(c.api.disownedAt(session, [[c.file(name)]]).flatMap(({ verdicts }) => verdicts));
}

/** Who lists which file, such as `a f shared with b` or `nobody f`. */
async function listed(c, sessions = ['a', 'b']) {
  await c.sync();
  const nameOf = ({ path }) => relative(c.project, path);
  const own = sessions.flatMap((session) =>
    c.api.filesWithin(session).files.map((file) => {
      const others = file.sharedWith.map(({ id }) => ` with ${c.nativeId(id)}`).sort();
      return `${session} ${nameOf(file)} ${file.attribution}${others.join('')}`;
    }),
  );
  return [...own, ...c.api.unattributed().files.map((file) => `nobody ${nameOf(file)}`)];
}

/** What every feature says of `f`. Asking also fills the caches. */
async function everything(c) {
  const ofSession = async (session) => ({
    fate: (await c.row(session)) && (await c.fate(session)),
    patch: await c.patchLines(session, 'recorded'),
    pending: await c.patchLines(session, 'pending'),
    plan: c.told(c.api.planRevert({ session }, [])).f,
    waiting: c.api.summary(session).fates.waiting.files,
    count: c.api
      .lineages({ limit: 9 })
      .lineages.flat()
      .find(({ nativeId }) => nativeId === session).files,
    calls: c.api.turns(session).flatMap(({ calls }) => calls.flatMap(({ paths }) => paths)).length,
  });
  return {
    listed: await listed(c),
    status: (await c.status()).f,
    blame: (await c.blame()).split(' ').at(-1),
    history: c.api.fileHistory([c.file('f')]).map(({ origin }) => origin && c.nativeId(origin.id)),
    a: await ofSession('a'),
    b: await ofSession('b'),
  };
}

const HAS_NONE = { fate: undefined, patch: '', pending: '', plan: undefined, waiting: 0, count: 0, calls: 0 };
const HAS_IT = {
  fate: 'pending waiting',
  patch: '+six',
  pending: '+six',
  plan: 'restore',
  waiting: 1,
  count: 1,
  calls: 1,
};

onPosix('disowning a change', () => {
  for (const [loser, winner] of ['ab', 'ba']) {
    it(`leaves it to ${winner}, the only rival, in every feature, until that is taken back`, async () => {
      const c = await sharedBy('a', 'b');
      const before = await everything(c);
      assert.deepEqual(before.listed, ['a f shared with b', 'b f shared with a']);
      const observed = c.context.ledger.all('SELECT * FROM observations');
      disown(c, loser);
      assert.deepEqual(await everything(c), {
        listed: [`${winner} f observed`],
        status: `${winner} +1 -0`,
        blame: winner,
        history: [winner],
        [loser]: HAS_NONE,
        [winner]: HAS_IT,
      });
      assert.deepEqual(c.context.ledger.all('SELECT * FROM observations'), observed);
      takeBack(c, loser);
      assert.deepEqual(await everything(c), before);
    });
  }

  it("makes it nobody's once no rival is left, and gives it to whoever takes it back", async () => {
    const c = await sharedBy('a', 'b');
    await everything(c);
    for (const session of 'ab') disown(c, session);
    assert.deepEqual(await everything(c), {
      listed: ['nobody f'],
      status: 'you +1 -0',
      blame: '-',
      history: [null],
      a: HAS_NONE,
      b: HAS_NONE,
    });
    const [change] = c.api.changes(null, c.api.unattributed().files[0]);
    assert.deepEqual([change.command, c.api.why(null, change.id).causes], [null, []]);
    takeBack(c, 'a');
    assert.deepEqual(await listed(c), ['a f observed']);
  });

  it('keeps it in doubt among two that are left', async () => {
    const c = await sharedBy('a', 'b', 'c');
    assert.equal(disown(c, 'a')[0].isInDoubt, true);
    assert.deepEqual(await listed(c, [...'abc']), ['b f shared with c', 'c f shared with b']);
    assert.equal(disown(c, 'c')[0].isInDoubt, false);
    assert.deepEqual(await listed(c, [...'abc']), ['b f observed']);
  });

  it('settles it between subagents, and takes it from both for their parent', async () => {
    const c = await sharedBy('a/x', 'a/y');
    disown(c, 'x');
    assert.deepEqual(await listed(c, [...'axy']), ['a f observed', 'y f observed']);
    takeBack(c, 'a');
    assert.deepEqual(disown(c, 'a')[0].leftTo, []);
    assert.deepEqual(await listed(c, [...'axy']), ['nobody f']);
  });

  it("keeps the file's exact changes, which a revert then takes out alone", async () => {
    const c = new Checkout();
    await c.write('a', `zero ${BASE}`);
    await c.sync();
    assert.throws(() => disown(c, 'a'), /no doubt about .*f: the session's own tool/);
    await c.shell('a', APPEND);
    await c.sync();
    assert.deepEqual(
      disown(c, 'a').map(({ changes, exact }) => [changes, exact]),
      [[1, 1]],
    );
    await c.revert();
    assert.equal(c.onDisk('f'), text(`${BASE} six`));
  });

  it('covers one change and neither its neighbour nor a later one', async () => {
    const c = await overlap(await sharedBy('a', 'b'), ['a', 'b'], 'echo seven >> f');
    const [first] = await c.receipts('a');
    c.api.disown({ session: 'a', receipt: first.id });
    await c.shell('a', 'echo eight >> f');
    const attributions = async (session) => (await c.receipts(session)).map(({ attribution }) => attribution);
    assert.deepEqual(await attributions('a'), ['shared', 'observed']);
    assert.deepEqual(await attributions('b'), ['observed', 'shared']);
  });

  it('takes both halves of a rename, and gives both back', async () => {
    const c = await overlap(new Checkout(), ['a', 'b'], 'mv f g');
    disown(c, 'a', 'g');
    assert.deepEqual([await listed(c), await c.receipts('a')], [['b g observed'], []]);
    takeBack(c, 'a', 'g');
    assert.equal((await c.receipts('a')).length, 2);
    disown(c, 'a', 'g');
    await c.revert({ session: 'b' });
    assert.deepEqual(contentsOf(c.project), { f: text(BASE) });
  });

  for (const [loser, winner] of ['ab', 'ba']) {
    it(`holds for ${loser} when a command that was still running ends`, async () => {
      const c = new Checkout();
      const running = await c.begin('b', 'Bash', { command: 'npm run dev' });
      await overlap(c, ['a']);
      disown(c, loser);
      assert.deepEqual(await listed(c), [`${winner} f observed`]);
      c.run('echo seven >> f');
      await running.end();
      assert.equal(await c.blame(), `- - - - - ${winner} b`);
      assert.deepEqual(
        new Set((await c.receipts('b')).map(({ attribution }) => attribution)),
        new Set(['observed']),
      );
    });
  }

  /** `b` may have removed `f` and put it back, so it is a rival although it saw no change. */
  async function withUnseeingRival() {
    const c = new Checkout();
    const b = await c.begin('b', 'Bash', { command: 'make' });
    const a = await c.begin('a', 'Bash', { command: 'make' });
    c.run('cp -p f ../kept; rm f');
    await a.end();
    c.run('cp -p ../kept f');
    await b.end();
    assert.deepEqual(await listed(c), ['a f shared with b']);
    updateSearchIndex(c.context.ledger, Infinity, 0);
    disown(c, 'a');
    return c;
  }

  it('gives it to a rival that did not see it', async () => {
    const c = await withUnseeingRival();
    assert.deepEqual(await c.changes('b'), [['f', text(BASE), '<absent>']]);
    assert.deepEqual(await listed(c), ['b f observed']);
    assert.deepEqual(
      c.api.search('f.', 5).results.map(({ session }) => session.nativeId),
      ['b'],
    );
    disown(c, 'b');
    assert.deepEqual(await listed(c), ['nobody f']);
    for (const session of 'ba') takeBack(c, session);
    assert.deepEqual(await listed(c), ['a f shared with b']);
  });

  it('works when the observations have expired', async () => {
    const c = await sharedBy('a', 'b');
    c.context.ledger.write(() => c.context.ledger.run('DELETE FROM observations'));
    disown(c, 'a');
    assert.deepEqual(await listed(c), ['b f observed']);
    takeBack(c, 'a');
    assert.deepEqual(await listed(c), ['a f shared with b', 'b f shared with a']);
  });

  for (const [name, arrange, deleted] of [
    ['session', () => sharedBy('a', 'b'), 'a'],
    ['subagent', () => sharedBy('a/x', 'b'), 'x'],
    ['session whose rival did not see the change', withUnseeingRival, 'a'],
  ]) {
    it(`goes with a deleted ${name}, and brings no doubt back`, async () => {
      const c = await arrange();
      if (c.api.disownedFiles().length === 0) disown(c, deleted);
      await c.api.delete(deleted);
      assert.deepEqual([await listed(c, ['b']), c.api.disownedFiles()], [['b f observed'], []]);
      disown(c, 'b');
      takeBack(c, 'b');
      assert.deepEqual(
        [await listed(c, ['b']), danglingReferences(c.context.ledger)],
        [['b f observed'], []],
      );
    });
  }

  async function rebuiltWithout(...damaged) {
    const c = await sharedBy('a', 'b');
    disown(c, 'a');
    c.api.close();
    for (const name of damaged) breakPageOf(c.store.ledger, name);
    c.context = openContext(c.store);
    c.api = apiOf(c.context);
    c.api.health();
    assert.equal(c.api.health().setAside.length, 1);
    await c.api.sync();
    return c;
  }

  for (const table of ['events', 'disownments', 'receipts', 'rivals']) {
    it(`survives a rebuild without the ${table}, and can still be taken back`, async () => {
      const c = await rebuiltWithout(table);
      assert.deepEqual(await listed(c), ['b f observed']);
      takeBack(c, 'a');
      assert.deepEqual(await listed(c), ['a f shared with b', 'b f shared with a']);
    });
  }

  it('is on the command line', async () => {
    const c = new Checkout();
    await c.prompt('b', 'p1', 'Build it');
    await c.write('a', 'sure', 'sure');
    await overlap(c, ['a', 'b']);
    const refused = c.cli(['disown', 'a', 'f', 'sure']);
    assert.match(refused.stderr, /no doubt about .*sure/);
    assert.deepEqual([refused.code, c.cli(['disown', 'a']).code, c.api.disownedFiles()], [1, 2, []]);
    assert.match(
      c.cli(['disown', 'a', '.']).stdout,
      /^f {2}1 change now belongs to "Build it"\nTo take it back/,
    );
    assert.deepEqual(await listed(c), ['a sure exact', 'b f observed']);
    assert.deepEqual(
      [0, 1].map(() => c.cli(['disown', '--undo', 'a', 'f']).code),
      [0, 1],
    );
    assert.deepEqual(await listed(c), ['a f shared with b', 'a sure exact', 'b f shared with a']);
  });
});
