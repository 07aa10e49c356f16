import * as fc from 'fast-check';
import assert from 'node:assert/strict';
import { search } from '../../support/properties';
import { at, capture, spawnedBy, Story } from '../story';

const side = (content) => {
  if (content === null) return { kind: 'absent' };
  return typeof content === 'string' ? { kind: 'bytes', base64: btoa(content) } : content;
};
const secret = (fingerprint) => ({ kind: 'unknown', reason: 'excluded', fingerprint });

/** The events of calls on a timeline. `changes` maps a file's name to its before and after. */
class Timeline extends Story {
  seen(who, claim, call, [from, to], changes) {
    return Object.entries(changes).map(([name, [before, after]]) =>
      this.edit(who, `/work/${name}`, undefined, undefined, {
        time: at(to),
        ...capture({ change: { claim, call, since: at(from), before: side(before), after: side(after) } }),
      }),
    );
  }

  open(who, id, from, facts = {}) {
    return this.call(
      who,
      id,
      'Shell',
      {},
      { time: at(from), ...capture({ call: { kind: 'shell', folders: ['/work'], ...facts } }) },
    );
  }

  close(who, id, to, facts = {}, members = {}) {
    return this.result(
      who,
      id,
      'Shell',
      { command: id },
      { time: at(to), ...capture({ call: { kind: 'shell', ...facts } }), ...members },
    );
  }

  shell(who, [from, to], changes, facts = {}) {
    const id = `shell${this.count}`;
    return [
      this.open(who, id, from, facts),
      ...this.seen(who, 'observed', id, [from, to], changes),
      this.close(who, id, to),
    ];
  }

  tool(who, span, changes) {
    return this.seen(who, 'exact', `edit${this.count}`, span, changes);
  }

  save(span, changes) {
    return this.seen(undefined, 'person', undefined, span, changes);
  }

  /** Each receipt of the session's root, such as `x 1>2 observed`. */
  receipts(session) {
    const { root, files } = this.api.files(session);
    const read = (key) => {
      const snapshot = this.api.fileState(key);
      return snapshot.kind === 'bytes' ? Buffer.from(snapshot.bytes).toString() : snapshot.kind;
    };
    return files
      .flatMap((file) => this.api.changes(root, file))
      .map(
        ({ path, beforeKey, afterKey, attribution }) =>
          `${path.slice(6)} ${read(beforeKey)}>${read(afterKey)} ${attribution}`,
      );
  }
}

/** The events must give the expected receipts in the order told, reversed, and shuffled. */
function check(name, tell, expected) {
  it(name, async () => {
    const events = tell(new Timeline()).flat();
    const shuffled = await fc.sample(
      fc.shuffledSubarray(events, { minLength: events.length }),
      search({ seed: 5, numRuns: 4 }),
    );
    for (const order of [events, events.toReversed(), ...shuffled]) {
      const t = new Timeline();
      t.count = 1000;
      await t.hook(t.start('a', { time: at(0) }), t.start('b', { time: at(0) }), order);
      assert.deepEqual(
        Object.fromEntries(Object.keys(expected).map((who) => [who, t.receipts(who)])),
        expected,
      );
    }
  });
}

describe('who made a change', () => {
  check(
    "another session's edit is taken out of a shell call",
    (t) => [t.shell('a', [1, 9], { x: ['1', '2'], y: ['1', '2'] }), t.tool('b', [3, 4], { y: ['1', '2'] })],
    { a: ['x 1>2 observed'], b: ['y 1>2 exact'] },
  );
  check(
    'and takes only its own step',
    (t) => [t.shell('a', [1, 9], { x: ['1', '4'] }), t.tool('b', [3, 4], { x: ['2', '3'] })],
    { a: ['x 1>2 observed', 'x 3>4 observed'], b: ['x 2>3 exact'] },
  );
  check(
    'also when it closes after the shell call',
    (t) => [t.shell('a', [1, 5], { x: ['1', '2'] }), t.tool('b', [4, 6], { x: ['1', '2'] })],
    { a: [], b: ['x 1>2 exact'] },
  );
  check(
    'an edit that was on disk before the shell call began takes nothing',
    (t) => [t.tool('b', [1, 3], { x: ['1', '2'] }), t.shell('a', [2, 9], { x: ['2', '3'] })],
    { a: ['x 2>3 observed'], b: ['x 1>2 exact'] },
  );
  check(
    'overlapping shell calls both list what both saw, and only that',
    (t) => [t.shell('a', [1, 6], { x: ['1', '2'], y: ['1', '2'] }), t.shell('b', [3, 9], { y: ['1', '2'] })],
    { a: ['x 1>2 shared', 'y 1>2 shared'], b: ['y 1>2 shared'] },
  );
  check(
    'a call that was open when another began or ended may have changed a file and put it back',
    (t) => [
      t.shell('a', [1, 4], { x: ['1', '2'] }),
      t.shell('b', [3, 7], {}),
      t.shell('a', [6, 9], { x: ['2', '1'] }),
    ],
    { a: ['x 1>2 shared', 'x 2>1 shared'], b: [] },
  );
  check(
    'but not one that ran within it',
    (t) => [t.shell('a', [1, 9], { x: ['1', '2'] }), t.shell('b', [3, 4], {})],
    { a: ['x 1>2 observed'], b: [] },
  );
  check(
    'overlapping shell calls that saw one step each do not share',
    (t) => [t.shell('a', [1, 6], { x: ['1', '2'] }), t.shell('b', [3, 9], { x: ['2', '3'] })],
    { a: ['x 1>2 observed'], b: ['x 2>3 observed'] },
  );
  check(
    "one session's parallel shell calls count a change once",
    (t) => [t.shell('a', [1, 6], { x: ['1', '2'] }), t.shell('a', [2, 9], { x: ['1', '2'] })],
    { a: ['x 1>2 observed'] },
  );
  check(
    'parallel edits of one file chain their befores',
    (t) => [t.tool('a', [1, 4], { x: ['1', '2'] }), t.tool('a', [2, 5], { x: ['1', '3'] })],
    { a: ['x 1>2 exact', 'x 2>3 exact'] },
  );
  check(
    'edits of two sessions that the disk cannot separate are shared',
    (t) => [t.tool('a', [1, 4], { x: ['1', '3'] }), t.tool('b', [2, 5], { x: ['1', '3'] })],
    { a: ['x 1>3 shared'], b: ['x 1>3 shared'] },
  );
  check(
    "a person's save stays theirs, in a shell call and at a permission dialog",
    (t) => [
      t.shell('a', [1, 9], { x: ['1', '2'] }),
      t.tool('b', [1, 9], { y: ['1', '3'] }),
      t.save([3, 4], { x: ['1', '2'], y: ['1', '2'] }),
    ],
    { a: [], b: ['y 2>3 exact'] },
  );
  check(
    'so does their save of a secret',
    (t) => [
      t.shell('a', [1, 9], { env: [secret('p'), secret('q')] }),
      t.save([3, 4], { env: [secret('p'), secret('q')] }),
    ],
    { a: [] },
  );
  check(
    'an agent that writes through the editor keeps the save',
    (t) => [
      t.shell('a', [1, 9], { x: ['1', '2'] }, { throughEditor: true }),
      t.save([3, 4], { x: ['1', '2'] }),
    ],
    { a: ['x 1>2 observed'] },
  );
  check(
    "an edit that waited does not take a shell call's change",
    (t) => [t.tool('a', [1, 9], { x: ['1', '3'] }), t.shell('b', [3, 4], { x: ['1', '2'] })],
    { a: ['x 2>3 exact'], b: ['x 1>2 observed'] },
  );
  check(
    'a session started from a shell call keeps its own changes',
    (t) => [
      t.shell('a', [1, 9], { x: ['1', '2'], y: ['1', '2'] }),
      t.start('kid', { time: at(2), ...spawnedBy('a') }),
      t.shell('kid', [3, 4], { y: ['1', '2'] }),
    ],
    { kid: ['x 1>2 observed', 'y 1>2 observed'] },
  );
  check(
    'a call that is still open shares the change',
    (t) => [t.open('b', 'open', 1), t.shell('a', [3, 4], { x: ['1', '2'] })],
    { a: ['x 1>2 shared'], b: ['x 1>2 shared'] },
  );
  check(
    'but not one that was denied, or that watches another folder',
    (t) => [
      t.open('b', 'denied', 1),
      t.open('b', 'far', 1, { folders: ['/workshop'] }),
      t.shell('a', [3, 4], { x: ['1', '2'] }),
      t.close(
        'b',
        'denied',
        8,
        {},
        { outcome: 'denied', execution: { status: 'skipped', reason: 'policy' } },
      ),
    ],
    { a: ['x 1>2 observed'], b: [] },
  );
  check(
    'a background command shares changes until it stops',
    (t) => [
      t.open('b', 'server', 1),
      t.close('b', 'server', 2, { background: 'started' }),
      t.shell('a', [3, 4], { x: ['1', '2'] }),
      t.close('b', 'server', 5, { background: 'stopped' }),
      t.shell('a', [6, 7], { y: ['1', '2'] }),
    ],
    { a: ['x 1>2 shared', 'y 1>2 observed'], b: ['x 1>2 shared'] },
  );
  check(
    'a reported change without contents cannot be taken out, so the rest is shared',
    (t) => [t.shell('a', [1, 9], { x: ['1', '2'] }), t.edit('b', 'x', undefined, undefined, { time: at(4) })],
    { a: ['x 1>2 shared'], b: ['x unknown>unknown exact'] },
  );
});

describe("who made a change, by the commands' words", () => {
  const reads = { words: { onlyReads: true, writes: [] } };
  const writesX = (timing) => ({
    words: { onlyReads: false, writes: [{ path: '/work/x', effect: 'write', timing }] },
  });
  check(
    'a reader lists nothing, and shares nothing',
    (t) => [t.shell('a', [1, 9], { x: ['1', '2'] }, reads), t.shell('b', [3, 4], { x: ['1', '2'] })],
    { a: [], b: ['x 1>2 observed'] },
  );
  check(
    'the one call that names a file gets its step',
    (t) => [
      t.shell('a', [1, 9], { x: ['1', '3'] }),
      t.shell('b', [3, 4], { x: ['2', '3'] }, writesX('last')),
    ],
    { a: ['x 1>2 observed'], b: ['x 2>3 observed'] },
  );
  check(
    'an open call that names it gets it once, however many saw it',
    (t) => [
      t.open('b', 'open', 1, writesX('throughout')),
      t.shell('a', [2, 6], { x: ['1', '2'] }),
      t.shell('c', [3, 7], { x: ['1', '2'] }),
    ],
    { a: [], b: ['x 1>2 observed'] },
  );
  check(
    'but not if it then ends without having seen it',
    (t) => [t.shell('b', [1, 9], {}, writesX('last')), t.shell('a', [3, 4], { x: ['1', '2'] })],
    { a: ['x 1>2 shared'], b: [] },
  );
});
