import assert from 'node:assert/strict';

interface Row {
  fault: string;
  /** How many times it was brought about, in words. */
  tried: string;
  /** Changes, files or sessions that had to be there exactly once afterwards. */
  checked: number;
  lost: number;
  doubled: number;
}

/** `npm run faults` sets `isLong`, and prints the rows. */
export const run = { isLong: false, rows: [] as Row[] };

export const rounds = (quick: number, long: number): number => (run.isLong ? long : quick);

const addRow = (fault: string, tried: string): Row =>
  run.rows[run.rows.push({ fault, tried, checked: 0, lost: 0, doubled: 0 }) - 1];

/** Skips the test, and says why in its title and in the table. */
export function skip(context: Mocha.Context, fault: string, reason: string): never {
  addRow(fault, `Skipped: ${reason}`);
  context.test.title += ` (${reason})`;
  context.skip();
}

export class Tally {
  private row: Row;
  private wrong: string[] = [];

  constructor(fault: string) {
    this.row = addRow(fault, 'FAILED before its end');
  }

  /** Each of `expected` has to be among `found` once. */
  expect(expected: string[], found: string[], when = '') {
    const times = Map.groupBy(found, (name) => name);
    for (const name of expected) {
      const count = times.get(name)?.length ?? 0;
      this.row.checked += 1;
      if (count === 1) continue;
      this.row[count === 0 ? 'lost' : 'doubled'] += 1;
      this.wrong.push(`${name.slice(0, 100)} is there ${count} times ${when}`);
    }
  }

  finish(tried: string) {
    this.row.tried = tried;
    assert.deepEqual(this.wrong.slice(0, 5), []);
    assert.ok(this.row.checked > 0);
  }
}
