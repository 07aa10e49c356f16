import * as fc from 'fast-check';
import assert from 'node:assert/strict';
import { bytesOf, hunksBetween, linesOf } from '../../src/text/lines';
import { search } from '../support/properties';

function applied(before, after) {
  let position = 0;
  const parts = hunksBetween(before, after).flatMap((hunk) => {
    const kept = before.slice(position, hunk.start);
    position = hunk.end;
    return [...kept, ...after.slice(hunk.newStart, hunk.newEnd)];
  });
  return [...parts, ...before.slice(position)];
}

describe('line diffs', () => {
  it('keep every byte', async () => {
    const roundTrip = (bytes) => assert.deepEqual(bytesOf(linesOf(Buffer.from(bytes))), Buffer.from(bytes));
    await fc.assert(
      fc.property(fc.uint8Array({ maxLength: 600, size: 'max' }), roundTrip),
      search({ seed: 1, numRuns: 100 }),
    );
  });

  it('lead from the before to the after', async () => {
    const file = fc.array(fc.constantFrom('a\n', 'b\n', 'c\r\n', '\n'), { maxLength: 30 });
    await fc.assert(
      fc.property(file, file, (before, after) => assert.deepEqual(applied(before, after), after)),
      search({ seed: 2, numRuns: 100 }),
    );
  });

  it('stay small in a long file in which every line repeats', async () => {
    const lines = async (length, seed) =>
      (await fc.sample(fc.noBias(fc.nat(19)), { seed, numRuns: length })).map((number) => `${number}\n`);
    const [irregular, extra] = [await lines(50_000, 1), await lines(1500, 2)];
    const regular = irregular.map((_, index) => `${index % 5}\n`);
    for (const [before, after, most] of [
      [irregular, irregular.toSpliced(45_000, 0, ...extra).toSpliced(5000, 0, ...extra), 3000],
      [irregular, irregular.map((line, index) => (index % 25 ? line : 'new\n')), 2000],
      [regular, regular.filter((_, index) => index % 25 !== 3), 0],
    ]) {
      assert.deepEqual(applied(before, after), after);
      const added = hunksBetween(before, after).reduce((sum, hunk) => sum + hunk.newEnd - hunk.newStart, 0);
      assert.ok(added <= most + 20, `${added} lines added`);
    }
  });

  it('stay correct and small past the longest exact diff', () => {
    const before = Array.from({ length: 20_000 }, (_, line) => `${line}\n`);
    const after = before.map((line, index) => (index % 10 < 2 ? before[index ^ 1] : line));
    assert.deepEqual(applied(before, after), after);
    assert.equal(
      hunksBetween(before, after).reduce((sum, { start, end }) => sum + end - start, 0),
      2000,
    );
  });
});
