import assert from 'node:assert/strict';
import { Pace } from '../../src/editor/tree/pace';

/** The rest that follows each of these redraws, with all times in seconds. */
const restsAfter = (pace, seconds) => seconds.map((time) => pace.restAfterRedraw(time * 1000) / 1000);

describe('the pace of redraws', () => {
  it('never holds back changes that come now and then', () => {
    assert.deepEqual(restsAfter(new Pace(), [0, 4, 8, 9, 15, 19, 23, 27]), [0, 0, 0, 0, 0, 0, 0, 0]);
  });

  it('shows a few changes at once, and then rests after each for as long as they keep coming', () => {
    const pace = new Pace();
    assert.deepEqual(restsAfter(pace, [0, 0.3, 0.6, 0.9, 1.2]), [0, 0, 0, 0, 3]);
    const steady = Array.from({ length: 100 }, (_, index) => 4.5 + index * 3.3);
    assert.deepEqual(new Set(restsAfter(pace, steady)), new Set([3]));
  });

  it('is as quick as at first after a quiet time, however many redraws could not wait before it', () => {
    const pace = new Pace();
    restsAfter(pace, Array(100).fill(0));
    assert.deepEqual(restsAfter(pace, [15, 15.3, 15.6, 15.9, 16.2]), [0, 0, 0, 0, 3]);
  });

  it('rests after every redraw for a minute after a tick', () => {
    const pace = new Pace();
    pace.noteTick(0);
    assert.deepEqual(restsAfter(pace, [2, 30, 59, 80]), [3, 3, 3, 0]);
  });
});
