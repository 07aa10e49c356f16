import assert from 'node:assert/strict';
import {
  ABSENT,
  isIdenticalState,
  isSameState,
  stateWith,
  withoutContents,
} from '../../src/model/file-state';
import { stateAtStart, toWatchedState } from '../../src/model/watch';

const bytes = (text: string, facts = {}) => stateWith(Buffer.from(text), facts);

describe("a file's state", () => {
  const pairs = {
    'equal bytes, touched in between': [
      bytes('a', { fingerprint: '1' }),
      bytes('a', { fingerprint: '2' }),
      true,
    ],
    'other bytes under one fingerprint': [
      bytes('a', { fingerprint: '1' }),
      bytes('b', { fingerprint: '1' }),
      false,
    ],
    'another mode': [bytes('a', { mode: 'file' }), bytes('a', { mode: 'executable' }), false],
    'a mode that one side does not know': [bytes('a'), bytes('a', { mode: 'executable' }), true],
    'no file twice': [ABSENT, ABSENT, true],
    'an empty file and no file': [bytes(''), ABSENT, false],
    'unknown contents and no file': [stateWith('unreadable', {}), ABSENT, false],
    'unknown contents twice': [stateWith('too-large', {}), stateWith('too-large', {}), false],
    'unknown contents under one fingerprint': [
      stateWith('not-captured', { fingerprint: '1' }),
      bytes('a', { fingerprint: '1' }),
      true,
    ],
  } as const;
  for (const [what, [a, b, same]] of Object.entries(pairs)) {
    it(`is ${same ? '' : 'not '}known to be the same for ${what}`, () => {
      assert.deepEqual([isSameState(a, b), isSameState(b, a)], [same, same]);
    });
  }

  it('is not identical to a symlink with the same bytes, also where its mode is unknown', () => {
    assert.equal(isIdenticalState(bytes('a'), bytes('a', { mode: 'symlink' })), false);
  });

  it("keeps nothing of a secret's bytes", () => {
    const facts = { mode: 'file', fingerprint: '1' };
    assert.deepEqual(withoutContents(bytes('key', facts)), { kind: 'unknown', reason: 'excluded', ...facts });
  });

  it("comes back whole from an open call's record", () => {
    const facts = { mode: 'executable', fingerprint: '1' } as const;
    for (const state of [ABSENT, stateWith(Buffer.of(0, 0xff), facts), stateWith('excluded', facts)]) {
      const stored = JSON.parse(JSON.stringify({ path: '/a', aliases: [], before: toWatchedState(state) }));
      assert.deepEqual(stateAtStart(stored), state);
    }
  });
});
