import assert from 'node:assert/strict';
import Sqlite from 'better-sqlite3';
import fs from 'node:fs';
import { join } from 'node:path';
import { openLedger } from '../../src/ledger/database/ledger';
import { MIGRATIONS } from '../../src/ledger/database/migrations';
import { DAY_MS, HOUR_MS } from '../../src/model/time';
import { deliver, listEntries } from '../../src/store/inbox';
import { updateSettings } from '../../src/store/settings';
import { Workplace } from '../capture/workplace';
import { recordReport } from '../../src/recorder/record-report';
import { Events, Story } from '../ledger/story';
import { cliJson, runCli } from '../support/cli';
import { sandbox } from '../support/sandbox';
import { onPosix } from '../support/skipping';
import { install, send, upkeep } from './support';

function installed(box = sandbox()) {
  install(box.store, box.home);
  return box;
}

/** A store with one waiting entry. */
function waiting(box = sandbox()) {
  send(installed(box).store, new Events().start('waiting'));
  return box;
}

async function assertLeftAlone(box, reason: RegExp) {
  const ledger = () => fs.existsSync(box.store.ledger) && fs.readFileSync(box.store.ledger);
  const before = ledger();
  const outcome = await upkeep(box);
  assert.equal(outcome.state, 'blocked');
  assert.match(outcome.reason, reason);
  assert.deepEqual([listEntries(box.store).length, ledger()], [1, before]);
}

/** Removes these paths of the store at the moment when the program has loaded SQLite. */
function upkeepAfterRemoving(box, names: string[]) {
  const preload = join(box.dir, 'preload.js');
  const paths = JSON.stringify(names.map((name) => join(box.store.root, name)));
  fs.writeFileSync(
    preload,
    `const { dlopen } = process;
     process.dlopen = (...args) => {
       dlopen(...args);
       for (const path of ${paths}) require('node:fs').rmSync(path, { recursive: true });
     };`,
  );
  return upkeep({ ...box, env: { ...box.env, NODE_OPTIONS: `--require "${preload}"` } });
}

onPosix('the upkeep in the background', () => {
  it('removes the old marks of closed calls', async () => {
    const box = installed();
    fs.mkdirSync(box.store.calls);
    for (const name of ['old.claim', 'new.claim']) fs.writeFileSync(join(box.store.calls, name), '');
    const earlier = new Date(Date.now() - HOUR_MS);
    fs.utimesSync(join(box.store.calls, 'old.claim'), earlier, earlier);
    await upkeep(box);
    assert.deepEqual(fs.readdirSync(box.store.calls), ['new.claim']);
  });

  it('makes the ledger, drains the inbox, and leaves no WAL', async () => {
    const box = waiting();
    const { state, retentionDueAt } = await upkeep(box);
    assert.deepEqual([state, listEntries(box.store)], ['drains', []]);
    assert.equal(Math.round((retentionDueAt - Date.now()) / HOUR_MS), 1);
    // A clock file would be made again at each reading, in the middle of an `rm -rf` too.
    assert.deepEqual([`${box.store.ledger}-wal`, box.store.clock].filter(fs.existsSync), []);
    assert.equal(cliJson(box, ['files', 'waiting']).files.length, 0);
  });

  it('applies retention when it is due, but not by a clock that has jumped', async () => {
    const s = new Story();
    installed(s.box);
    const time = new Date(Date.now() - 5 * DAY_MS).toISOString();
    await s.hook(s.start('old', { time }));
    updateSettings(s.box.store, { keepRootsDays: 1 });
    async function afterTurn(agoMs) {
      s.context.ledger.run('UPDATE roots SET recorded_at = ?', Date.parse(time));
      s.context.ledger.run('UPDATE housekeeping SET pruned_at = ?', Date.now() - agoMs);
      const { retentionDueAt } = await upkeep(s.box);
      return [s.api.sessions().length, Math.round((retentionDueAt - Date.now()) / DAY_MS)];
    }
    assert.deepEqual(await afterTurn(30 * DAY_MS), [1, 3]);
    assert.deepEqual(await afterTurn(2 * HOUR_MS), [0, 0]);
  });

  it('has the next command say, once, that events were rejected', async () => {
    const box = installed();
    for (const cut of ['{"one', '{"two']) {
      deliver(box.store, 'received', [cut]);
      await upkeep(box);
    }
    assert.match(runCli(box, ['sessions']).stderr, /1 live event was rejected\..* This happened 2 times\./);
    assert.doesNotMatch(runCli(box, ['sessions']).stderr, /rejected/);
  });

  it('shows an open window the new revision, and the undo that was lost', async () => {
    const w = new Workplace();
    await w.edit('a', 'made', 'new');
    await w.sync();
    w.api.revert({ session: 'a' }, [], w.api.planRevert({ session: 'a' }, []));
    const { revision } = await w.api.sync();
    const who = { source: 'urn:anthropic:claude-code', harness: { name: 'test', version: '1' } };
    recordReport(
      { ...who, session: { id: 'a' }, signals: [{ type: 'label', lifecycle: 'delete' }] },
      { store: w.store, env: {}, now: () => new Date(), timeLeft: () => 1 },
    );
    install(w.store, w.store.home);
    await upkeep({ store: w.store, env: w.hooks.childEnv });
    assert.deepEqual(listEntries(w.store), []);
    const synced = await w.api.sync();
    assert.match(synced.losses.join(), /deleted in its agent.*Revert 1 of .*: made$/);
    assert.deepEqual([synced.revision > revision, (await w.api.sync()).losses], [true, []]);
  });

  it('leaves a ledger of an earlier format to the next command', async () => {
    const box = waiting();
    openLedger(box.store, Date.now, MIGRATIONS.slice(0, -1)).close();
    await assertLeftAlone(box, /earlier format/);
    cliJson(box, ['sessions']);
    assert.equal((await upkeep(box)).state, 'drains');
  });

  it('leaves a ledger of a later format alone', async () => {
    const box = waiting();
    openLedger(box.store, Date.now, [...MIGRATIONS, 'CREATE TABLE later (id)']).close();
    await assertLeftAlone(box, /later version/);
  });

  it('leaves a ledger that cannot be opened to the next command, which tells of the rebuild', async () => {
    const box = waiting();
    fs.writeFileSync(box.store.ledger, 'x'.repeat(8192));
    await assertLeftAlone(box, /damaged/);
    assert.match(runCli(box, ['sessions']).stderr, /damaged .* set aside/);
  });

  it('does not write the WAL into a ledger whose damage it meets while draining', async () => {
    const box = waiting();
    openLedger(box.store).close();
    const db = new Sqlite(box.store.ledger);
    const page = db.prepare("SELECT rootpage FROM sqlite_schema WHERE name = 'sources'").pluck().get();
    const size = db.pragma('page_size', { simple: true });
    db.exec('UPDATE housekeeping SET revision = 7');
    const [bytes, log] = ['', '-wal'].map((suffix) => fs.readFileSync(box.store.ledger + suffix));
    db.close();
    fs.writeFileSync(box.store.ledger, bytes.fill(0xff, (page - 1) * size, page * size));
    fs.writeFileSync(`${box.store.ledger}-wal`, log);
    await assertLeftAlone(box, /damaged/);
    assert.match(runCli(box, ['sessions']).stderr, /damaged .* set aside/);
  });

  it('starts no new ledger in place of one that is removed or half rebuilt', async () => {
    const box = waiting();
    fs.writeFileSync(box.store.ledgerMade, '');
    await assertLeftAlone(box, /removed/);
    fs.renameSync(box.store.ledgerMade, join(box.store.root, 'ledger.rebuilt'));
    await assertLeftAlone(box, /damaged/);
  });

  it('says so when the binary does not load', async () => {
    const box = waiting();
    fs.rmSync(join(box.store.bin, 'prebuilds'), { recursive: true });
    await assertLeftAlone(box, /SQLite could not be loaded/);
  });

  it('takes no further step once its recorder has ended', async () => {
    const box = waiting();
    // The watchdog may be the first to end it.
    await upkeep(box, 0).catch((error) => assert.equal(error.signal, 'SIGKILL'));
    assert.equal(listEntries(box.store).length, 1);
  });

  it('does not make a store again that went after the program was loaded', async () => {
    const box = waiting();
    const { state } = await upkeepAfterRemoving(box, ['.']);
    assert.deepEqual([state, fs.existsSync(box.store.root)], ['failed', false]);
  });

  it('takes away what it made while the store was being emptied', async () => {
    const box = waiting();
    await upkeepAfterRemoving(box, fs.readdirSync(box.store.root));
    assert.equal(fs.existsSync(box.store.root), false);
  });

  it('keeps a ledger that was there, even if all else is removed', async () => {
    const box = waiting();
    await upkeep(box);
    await upkeepAfterRemoving(
      box,
      fs.readdirSync(box.store.root).filter((name) => name !== 'ledger.db'),
    );
    assert.deepEqual(cliJson(box, ['files', 'waiting']).files, []);
  });
});
