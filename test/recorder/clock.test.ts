import assert from 'node:assert/strict';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { DATE_COLUMNS } from '../../src/ledger/record/dates';
import { DAY_MS, HOUR_MS } from '../../src/model/time';
import { earliestFileTime } from '../../src/recorder/call-start-time';
import { beginSave, reportSave } from '../../src/recorder/person-saves';
import { apiOf, openContext } from '../../src/service/service';
import { clockLead, eventTime } from '../../src/store/clock';
import { repository } from '../capture/workplace';
import { onPosix } from '../support/skipping';
import { put, recording } from './recording';

const YEAR_MS = 365 * DAY_MS;

/** A workplace whose hooks, saves and ledger all read a wall clock that is wrong by `clock.error`. */
function withWrongClock(files = { f: 'base\n' }) {
  const w = repository(files);
  const clock = { error: 0, now: () => Date.now() + clock.error };
  w.hooks.clock.now = () => new Date(clock.now());
  w.api.close();
  w.context = openContext(w.store, clock.now);
  w.api = apiOf(w.context);
  const add = (who, line) => w.edit(who, 'f', `${w.onDisk('f')}${line}\n`);
  const counts = async (who) =>
    (await w.files(who)).files.map(({ status, added, removed, attribution }) =>
      [status, added, removed, attribution].join(' '),
    );
  const revert = (session) => w.api.revert({ session }, [], w.api.planRevert({ session }, []));
  const hoursOff = (time) => Math.round(Math.abs(Date.parse(time) - Date.now()) / HOUR_MS);
  return { w, clock, add, counts, revert, hoursOff };
}

onPosix('a wall clock that steps back', () => {
  for (const [name, step] of Object.entries({ '5 s': 5000, 'an hour': HOUR_MS, 'a year': YEAR_MS })) {
    it(`by ${name} between the edits of two sessions leaves them in order`, async () => {
      const { w, clock, add, counts, revert } = withWrongClock();
      for (const [who, line] of ['a1', 'b1', 'a2', 'a3'].map((line) => [line[0], line])) {
        await add(who, line);
        clock.error -= step;
      }
      assert.deepEqual(
        [await counts('a'), await counts('b')],
        [['modified 3 0 exact'], ['modified 1 0 exact']],
      );
      assert.deepEqual(
        (await w.changes('a')).map(([, , after]) => after),
        ['base\na1\n', 'base\na1\nb1\na2\n', 'base\na1\nb1\na2\na3\n'],
      );
      revert('a');
      assert.equal(w.onDisk('f'), 'base\nb1\n');
    });

    it(`by ${name} during a command keeps a save and another session's edit out of it`, async () => {
      const { w, clock, add, counts } = withWrongClock();
      const { end } = await w.begin('a', 'Bash', { command: 'make' });
      await add('b', 'b1');
      clock.error -= step;
      const save = beginSave(w.store, w.file('f'), new Date(clock.now()));
      put(w.file('f'), 'base\nb1\nmine\n');
      reportSave(w.store, save, new Date(clock.now()));
      clock.error -= step;
      w.run('echo a1 >> f');
      await end();
      await w.expect([['f', 'base\nb1\nmine\n', 'base\nb1\nmine\na1\n']]);
      assert.deepEqual(await counts('b'), ['modified 1 0 exact']);
    });

    it(`by ${name} after a deletion does not drop the session's later work`, async () => {
      const { w, clock, add, counts } = withWrongClock();
      await add('a', 'a1');
      await w.api.delete('a');
      clock.error -= step;
      await add('a', 'a2');
      assert.deepEqual(await counts('a'), ['modified 1 0 exact']);
    });
  }

  it('does not hide what a later command writes', async () => {
    const { w, clock, add } = withWrongClock({ f: 'base\n', '.gitignore': 'built\n', built: 'old\n' });
    clock.error = HOUR_MS;
    await add('b', 'b1');
    clock.error = 0;
    await w.shell('a', ': > .gitignore; echo new > built');
    assert.deepEqual(
      (await w.changes('a')).map(([name]) => name),
      ['.gitignore', 'built'],
    );
  });

  it("during a command moves the command's start back for the times of files", () => {
    const start = { wall: 100_000, uptime: 0 };
    const after20s = (wall) => earliestFileTime(start, { wall, uptime: 20_000 });
    assert.deepEqual([120_000, 115_000, 500_000].map(after20s), [100_000, 95_000, 100_000]);
  });

  it('by a year, and is then put right, leaves every date right', async () => {
    const { w, clock, add, hoursOff } = withWrongClock();
    for (const error of [0, -YEAR_MS, 0]) {
      clock.error = error;
      await add('a', `at ${error}`);
      await w.sync();
    }
    assert.deepEqual(
      (await w.receipts('a')).map(({ time }) => hoursOff(time)),
      [0, 0, 0],
    );
  });
});

onPosix('a wall clock that was a year ahead', () => {
  it('leaves the changes in order, and their dates right once no call is open', async () => {
    const { w, clock, add, revert, hoursOff } = withWrongClock();
    await add('a', 'before');
    clock.error = YEAR_MS;
    await add('a', 'ahead');
    await w.sync();
    const { end } = await w.begin('a', 'Bash', { command: 'make' });
    clock.error = 0;
    await w.sync();
    w.run('echo across >> f');
    await end();
    await w.sync();
    await add('a', 'after');
    assert.deepEqual(
      (await w.receipts('a')).map(({ sides, time }) => [sides[1].split('\n').at(-2), hoursOff(time)]),
      ['before', 'ahead', 'across', 'after'].map((line) => [line, 0]),
    );
    assert.equal(hoursOff(w.api.sessions()[0].lastActivity), 0);
    revert('a');
    assert.equal(w.onDisk('f'), 'base\n');
  });

  it('from the very first event is given up a week after it was put right', async () => {
    const { w, clock, add, hoursOff } = withWrongClock();
    clock.error = YEAR_MS - 8 * DAY_MS;
    await add('a', 'ahead');
    clock.error = -8 * DAY_MS;
    await w.sync();
    assert.ok(clockLead(w.store) > 300 * DAY_MS);
    clock.error = 0;
    await w.sync();
    await add('a', 'after');
    assert.deepEqual(
      (await w.receipts('a')).map(({ time }) => hoursOff(time)),
      [0, 0],
    );
  });

  it('for one reading of the ledger does not end a running command', async () => {
    const { w, clock, hoursOff } = withWrongClock();
    const { end } = await w.begin('a', 'Bash', { command: 'make' });
    clock.error = YEAR_MS;
    await w.sync();
    clock.error = 0;
    w.run('echo a1 >> f');
    await end();
    await w.expect([['f', 'base\n', 'base\na1\n']]);
    assert.equal(hoursOff((await w.receipts('a'))[0].time), 0);
  });

  it('is corrected in every column that holds a date', () => {
    const { ledger } = withWrongClock().w.context;
    const dated = ledger.column(
      `SELECT t.name || '.' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c
       WHERE t.type = 'table' AND (c.name GLOB '*_at' OR c.name GLOB '*_until' OR c.name IN ('time', 'since'))`,
    );
    const corrected = Object.entries(DATE_COLUMNS).flatMap(([table, all]) =>
      all.map((each) => `${table}.${each}`),
    );
    assert.deepEqual(
      dated.filter((column) => !corrected.includes(column)),
      ['housekeeping.pruned_at', 'sessions.deleted_at'],
    );
  });
});

describe("the store's clock", () => {
  it('shows the wall clock again once that has caught up', () => {
    const { store } = recording();
    const times = [10_000, 5000, 60_000].map((wall) => eventTime(store, () => wall));
    assert.ok(times[1] > 10_000 && times[1] <= 10_500, String(times));
    assert.deepEqual([times[0], times[2], clockLead(store)], [10_000, 60_000, 0]);
  });

  it('starts anew from a damaged file, and does not make a removed store again', () => {
    const { store } = recording();
    for (const damage of ['', 'null', '{"time":1e99}', '\0\0']) {
      writeFileSync(store.clock, damage);
      assert.equal(
        eventTime(store, () => 7),
        7,
      );
      assert.equal(JSON.parse(readFileSync(store.clock, 'utf8')).time, 7);
    }
    rmSync(store.root, { recursive: true });
    assert.equal(
      eventTime(store, () => 3),
      3,
    );
    assert.throws(() => readFileSync(store.clock), /ENOENT/);
  });
});
