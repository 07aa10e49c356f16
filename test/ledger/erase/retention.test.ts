import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventTime } from '../../../src/store/clock';
import { storeSize } from '../../../src/store/leftovers';
import { updateSettings } from '../../../src/store/settings';
import { runCli } from '../../support/cli';
import { noise, shell, shellCall } from '../contract/events';
import { danglingReferences } from '../contract/integrity';
import { Story } from '../story';

const HOUR = 3_600_000;
const DAY = 24 * HOUR;

describe('retention', () => {
  let s: Story;
  const reason = (session) => s.api.files(session).files[0].after.reason;
  /** The ledger is read every day, so the clock never jumps. */
  async function liveThrough(days) {
    for (let day = 0; day < days; day++) {
      s.now += DAY;
      await s.api.sync();
    }
  }
  beforeEach(async () => {
    s = new Story();
    await s.api.sync();
    await s.import(
      ['old', 'pinned', 'new'].flatMap((id) => [s.start(id), s.edit(id, id, 'common', noise(400_000))]),
    );
    s.api.pin('pinned', true);
  });

  it('runs by itself: contents go after 30 days from the last activity, roots after 180', async () => {
    await liveThrough(29);
    await s.import(s.prompt('new', 'More', { time: new Date(s.now).toISOString() }));
    await s.api.sync();
    assert.equal(reason('old'), undefined);
    s.now += 2 * DAY;
    await s.api.sync();
    assert.deepEqual(['old', 'pinned', 'new'].map(reason), ['expired', undefined, undefined]);
    assert.equal(s.show('new', '/work/new', 'before'), 'common');
    await liveThrough(150);
    assert.deepEqual([s.lineage(), reason('pinned')], [['new root, full', 'pinned root, full'], undefined]);
    assert.equal(s.context.ledger.number('PRAGMA freelist_count'), 0);
  });

  it('keeps blame first, a share of the work in each turn, and comes back soon for the rest', async () => {
    const edits = (id) =>
      Array.from({ length: 500 }, (_, at) => s.edit(id, `${id}${at}`, 'a\n', `a\n${id}\n`));
    await s.import(['first', 'second'].flatMap((id) => [s.start(id), ...edits(id)]));
    while (reason('first') === undefined) await liveThrough(1);
    await s.api.sync();
    assert.equal(reason('second'), undefined);
    s.now += 10_000;
    await s.api.sync();
    assert.equal(reason('second'), 'expired');
    const { changes, lines } = s.api.blame(['/work/second7'], Buffer.from('a\nsecond\n'));
    assert.deepEqual([lines, changes[0].root.id], [[null, 0], s.api.session('second').id]);
  });

  it('runs by itself above the size limit, oldest root first and no further than it must, and the store shrinks', async () => {
    s.reopen();
    const before = storeSize(s.box.store);
    updateSettings(s.box.store, { keepContentsBytes: 600_000 });
    s.now += 2 * HOUR;
    await s.api.sync();
    assert.deepEqual(['old', 'pinned', 'new'].map(reason), ['expired', undefined, undefined]);
    assert.ok(storeSize(s.box.store) < before - 150_000, `${storeSize(s.box.store)} of ${before}`);
    assert.deepEqual(danglingReferences(s.context.ledger), []);
  });

  it('spares a pinned root that is above the size limit on its own', () => {
    updateSettings(s.box.store, { keepContentsBytes: 0 });
    assert.partialDeepStrictEqual(s.api.prune(), { rootsDeleted: 0, rootsExpired: 2 });
    assert.deepEqual(['old', 'pinned', 'new'].map(reason), ['expired', undefined, 'expired']);
  });

  it("spares a pinned root's shared change, although the root that saw it goes", async () => {
    await s.hook(
      s.call('pinned', 'open', 'Bash', {}, shell(10)),
      shellCall(s, 'old', [11, 12], 'shared bytes'),
    );
    for (const days of [31, 150]) {
      await liveThrough(days);
      assert.equal(s.show('pinned', '/work/seen', 'after'), 'shared bytes');
    }
    assert.deepEqual([s.lineage(), danglingReferences(s.context.ledger)], [['pinned root, full'], []]);
  });

  for (const days of [40, 365]) {
    it(`takes nothing when the clock is ${days} days ahead for a while, and works on afterwards`, async () => {
      const right = s.now;
      for (const hours of [0, -1, 2, 48]) {
        s.now = right + days * DAY + hours * HOUR;
        await s.api.sync();
      }
      s.now = right;
      await liveThrough(5);
      assert.deepEqual(['old', 'new'].map(reason), [undefined, undefined]);
      await liveThrough(26);
      assert.deepEqual(['old', 'new'].map(reason), ['expired', 'expired']);
    });
  }

  for (const days of [4, 365]) {
    it(`runs on a machine that was off for a year, when that is next used after ${days} days`, async () => {
      s.now += 365 * DAY;
      await s.api.sync();
      assert.equal(s.lineage().length, 3);
      s.now += days * DAY;
      await s.api.sync();
      assert.deepEqual(s.lineage(), ['pinned root, full']);
    });
  }

  it('trusts a jump in `prune`', async () => {
    s.now += 365 * DAY;
    await s.api.sync();
    assert.equal(s.api.prune().rootsDeleted, 2);
  });

  it("does not go by the store's clock while that is ahead", async () => {
    eventTime(s.box.store, () => s.now + 365 * DAY);
    await s.import(s.prompt('new', 'More', { time: new Date(s.now + 100 * DAY).toISOString() }));
    assert.partialDeepStrictEqual(s.api.prune(), { rootsDeleted: 0, rootsExpired: 0 });
  });

  it("counts from a descendant's last activity", async () => {
    s.now += 179 * DAY;
    await s.import(s.prompt('old/kid', 'More', { time: new Date(s.now).toISOString() }));
    s.now += 2 * DAY;
    assert.equal(s.api.prune().rootsDeleted, 1);
    assert.equal(reason('old'), undefined);
  });

  it('spares an old stream on the day it is imported, but not from `prune`', async () => {
    s.now += 2 * HOUR;
    await s.import(s.edit('ancient', 'x', '1', '2', { time: '2020-01-01T00:00:00Z' }));
    await s.api.sync();
    assert.equal(s.show('ancient', '/work/x', 'after'), '2');
    assert.equal(s.api.prune().rootsDeleted, 1);
  });

  it('does not run on settings that it cannot read', async () => {
    writeFileSync(s.box.store.settings, '{"keepRootsDays": 3650,');
    s.now += 200 * DAY;
    assert.match((await s.api.sync()).warnings.join(), /settings cannot be used/);
    assert.equal(s.lineage().length, 3);
  });

  it("gives disk back after a writer killed mid-write and a deleted root, and keeps other roots' contents", async () => {
    s.api.prune();
    const before = storeSize(s.box.store);
    mkdirSync(s.box.store.inbox);
    // No process has the largest possible id plus one.
    writeFileSync(join(s.box.store.inbox, '1-a.hook.v1.jsonl.4194305-x.tmp'), 'half');
    await s.api.delete('old');
    assert.ok(s.api.prune().bytesAfter < before - 200_000);
    assert.deepEqual(
      [readdirSync(s.box.store.inbox), s.show('new', '/work/new', 'after').length],
      [[], 400_000],
    );
  });
});

describe('retention on the command line, when the hourly run is due', () => {
  let s: Story;
  beforeEach(async () => {
    s = new Story();
    s.now -= 200 * DAY;
    await s.api.sync();
    await s.import(s.start('old', { time: new Date(s.now).toISOString() }));
    s.context.ledger.run('UPDATE housekeeping SET pruned_at = ?', Date.now() - 2 * HOUR);
  });

  it('runs with a command that only reads', () => {
    assert.equal(runCli(s.box, ['sessions', '--json']).stdout, '[]\n');
  });

  it('leaves it to `prune`, which says what went', () => {
    assert.match(runCli(s.box, ['prune']).stdout, /Deleted 1 session,/);
  });

  it('does not grow a store that has nothing left to prune', () => {
    runCli(s.box, ['prune']);
    assert.match(runCli(s.box, ['prune']).stdout, /from (\d+) KiB to \1 KiB/);
  });

  it('does not take the session that is being pinned', () => {
    assert.equal(runCli(s.box, ['pin', 'old']).code, 0);
    assert.match(runCli(s.box, ['sessions']).stdout, /pinned/);
  });
});
