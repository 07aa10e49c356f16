import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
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
  beforeEach(async () => {
    s = new Story();
    await s.api.sync();
    await s.import(
      ['old', 'pinned', 'new'].flatMap((id) => [s.start(id), s.edit(id, id, 'common', noise(400_000))]),
    );
    s.api.pin('pinned', true);
  });

  it('runs by itself: contents go after 30 days from the last activity, roots after 180', async () => {
    s.now += 29 * DAY;
    await s.import(s.prompt('new', 'More', { time: new Date(s.now).toISOString() }));
    await s.api.sync();
    assert.equal(reason('old'), undefined);
    s.now += 2 * DAY;
    await s.api.sync();
    assert.deepEqual(['old', 'pinned', 'new'].map(reason), ['expired', undefined, undefined]);
    assert.equal(s.show('new', '/work/new', 'before'), 'common');
    s.now += 150 * DAY;
    await s.api.sync();
    assert.deepEqual([s.lineage(), reason('pinned')], [['new root, full', 'pinned root, full'], undefined]);
    assert.equal(s.context.ledger.number('PRAGMA freelist_count'), 0);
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
      s.now += days * DAY;
      await s.api.sync();
      assert.equal(s.show('pinned', '/work/seen', 'after'), 'shared bytes');
    }
    assert.deepEqual([s.lineage(), danglingReferences(s.context.ledger)], [['pinned root, full'], []]);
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
  });

  it('runs with a command that only reads', () => {
    assert.equal(runCli(s.box, ['sessions', '--json']).stdout, '[]\n');
  });

  it('leaves it to `prune`, which says what went', () => {
    assert.match(runCli(s.box, ['prune']).stdout, /Deleted 1 root,/);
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
