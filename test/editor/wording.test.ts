import assert from 'node:assert/strict';
import { briefStanding, settledNote } from '../../src/editor/fate-wording';
import { ageOf } from '../../src/editor/wording';
import { fateTotalsOf } from '../../src/changes/files/fate-totals';
import { UNKNOWN_FATE } from '../../src/model/fate';

describe('the words of a row', () => {
  it('give an age in its largest unit, and none for a time that is ahead', () => {
    const now = new Date('2026-06-01T12:00:00Z');
    const ago = (minutes) => ageOf(new Date(now.getTime() - minutes * 60_000).toISOString(), now).short;
    assert.deepEqual([-5, 0.9, 59, 60, 1440, 20_160, 600_000].map(ago), [
      'now',
      'now',
      '59m',
      '1h',
      '1d',
      '2w',
      '1y',
    ]);
  });

  it('name every fate of finished files, the most common first', () => {
    const committed = { ...UNKNOWN_FATE, fate: 'committed', commits: ['3f2a1b2c4d'] };
    const totals = fateTotalsOf([{ ...UNKNOWN_FATE, fate: 'pending' }, committed, committed, UNKNOWN_FATE]);
    assert.equal(briefStanding(totals), '2 committed');
    assert.equal(
      settledNote(totals, 'main'),
      '2 committed on main in 3f2a1b2, 1 reviewed but not committed, 1 unknown',
    );
  });
});
