import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { type Pace, UpkeepSchedule } from '../../src/hook/resident/upkeep-schedule';
import { HOUR_MS } from '../../src/model/time';
import { readHookFaults } from '../../src/store/hook-log';
import { deliver, listEntries, removeEntry } from '../../src/store/inbox';
import { makePrivateFolder } from '../../src/store/paths';
import { readUpkeepStatus, writeUpkeepStatus } from '../../src/store/resident/upkeep-status';
import { sandbox } from '../support/sandbox';
import { until } from './support';

const good = (dueInMs = HOUR_MS) => ({ state: 'drains' as const, retentionDueAt: Date.now() + dueInMs });
const LARGE = 'x'.repeat(600_000);
/** Gives a run that should not happen its chance. No right result depends on the length. */
const chance = () => pause(60);

/** Each run notes how many entries it found, and gives the next of `outcomes`, or drains. */
function scheduled(pace: Partial<Pace> = {}, outcomes = [], status = { ...good(), drainedAt: Date.now() }) {
  const { store } = sandbox();
  makePrivateFolder(store.resident);
  writeUpkeepStatus(store, status);
  const runs: number[] = [];
  async function run() {
    const entries = listEntries(store);
    const outcome = outcomes.shift() ?? good();
    if (outcome.state === 'drains') entries.forEach(removeEntry);
    runs.push(entries.length);
    return outcome;
  }
  const schedule = new UpkeepSchedule(store, run, { quietMs: 1, restMs: HOUR_MS / 2, ...pace });
  function request(line = '{}') {
    const entry = deliver(store, 'received', [line]);
    schedule.noteRequest();
    return entry;
  }
  return { store, runs, schedule, request, ran: (times) => until(() => runs.length >= times) };
}

describe("the recorder's schedule of upkeep", () => {
  it('drains a backlog that waits at its start', async () => {
    const { store, runs, ran } = scheduled();
    deliver(store, 'hook', ['{}']);
    await ran(1);
    assert.deepEqual(runs, [1]);
  });

  it('lets single calls gather until they take room', async () => {
    const { runs, request, ran } = scheduled();
    request();
    await ran(1);
    for (let call = 0; call < 3; call++) {
      request();
      await chance();
    }
    request(LARGE);
    await ran(2);
    assert.deepEqual(runs, [1, 4]);
  });

  it('drains a small rest in the end, with no further request', async () => {
    const { runs, request, ran } = scheduled({ restMs: 50 });
    for (const times of [1, 2]) {
      request();
      await ran(times);
    }
    assert.deepEqual(runs, [1, 1]);
  });

  for (const bound of [{ mostRequests: 3, longestMs: HOUR_MS }, { longestMs: 20 }])
    it(`does not wait for quiet beyond ${JSON.stringify(bound)}`, async () => {
      const { store, request, ran } = scheduled({ quietMs: HOUR_MS, ...bound });
      for (let call = 0; call < 3; call++) request();
      await ran(1);
      await until(() => listEntries(store).length === 0);
    });

  it('starts nothing for an inbox that a window has drained, or for what the last run had to leave', async () => {
    const { store, runs, schedule, request, ran } = scheduled();
    removeEntry(request(LARGE));
    await chance();
    writeFileSync(join(store.inbox, '1-a.hook.v99.jsonl'), LARGE);
    request();
    await ran(1);
    schedule.noteRequest();
    await chance();
    assert.deepEqual(runs, [1]);
  });

  it('starts no second run during one, and forgets no request that comes meanwhile', async () => {
    const first = Promise.withResolvers();
    const { runs, request, ran } = scheduled({}, [first.promise]);
    request();
    await ran(1);
    request(LARGE);
    await chance();
    assert.deepEqual(runs, [1]);
    first.resolve(good());
    await ran(2);
  });

  it('runs while retention is due, and then no more', async () => {
    const { runs, ran } = scheduled({}, [good(10), good(10)], { ...good(0), drainedAt: 0 });
    await ran(3);
    await chance();
    assert.deepEqual(runs, [0, 0, 0]);
  });

  it('tries again after failures, and logs them once', async () => {
    const failed = { state: 'failed', reason: 'It broke.' };
    const { store, request, ran } = scheduled({ retryMs: 1 }, [failed, failed, failed]);
    request();
    await ran(4);
    await until(() => readUpkeepStatus(store).state === 'drains');
    assert.equal(readHookFaults(store).length, 1);
  });

  it('backs off whatever arrives, and takes an obstacle for no fault', async () => {
    const blocked = { state: 'blocked', reason: 'It waits.' };
    const { store, runs, request, ran } = scheduled({ retryMs: HOUR_MS }, [blocked], {
      ...good(),
      drainedAt: 5,
    });
    request();
    await ran(1);
    request(LARGE);
    await chance();
    assert.deepEqual(
      [runs, readUpkeepStatus(store), readHookFaults(store)],
      [[1], { ...blocked, drainedAt: 5 }, []],
    );
  });
});
