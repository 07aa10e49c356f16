import assert from 'node:assert/strict';
import { relative } from 'node:path';
import { Allowance } from '../../../src/capture/folders/allowance';
import { watchFolders } from '../../../src/capture/folders/begin';
import { compareFolders } from '../../../src/capture/folders/end';
import { readingRules } from '../../../src/capture/folders/reading-rules';
import { bytesIn } from '../../../src/model/file-state';
import { onPosix } from '../../support/skipping';
import { COMMIT, repository } from '../workplace';

const MIB = 2 ** 20;

const sources = (count) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, n) => [`src/d${n % 9}/${n}`, `file ${n}\nends here\n`]),
  );

const FORMAT = `for f in src/*/*; do echo formatted >> $f; done`;

/**
 * One call, whose end has `timeLeft` for our own work. Git is given as long as it needs, so that the machine's load
 * decides nothing.
 */
function call(w, command, timeLeft = () => 60_000) {
  const rules = { ...readingRules(w.store, 16 * MIB), home: w.hooks.home, env: w.hooks.env };
  const since = Date.now();
  const watch = watchFolders([w.project], { places: [], newWorktrees: [], squashed: [] }, rules);
  w.run(command);
  const { changes, gaps } = compareFolders(watch, since, rules, new Allowance({ timeLeft }));
  return { gaps, changes: changes.map((change) => ({ ...change, name: relative(w.project, change.path) })) };
}

const isWhole = ({ before, after }) => before.kind !== 'unknown' && after.kind !== 'unknown';

onPosix('a call that changes very many files', function () {
  this.timeout(120_000);

  it('is recorded whole across batches: formatted, formatted again, moved and removed', () => {
    const files = sources(1100);
    const w = repository(files);
    const check = (command, count, isRight) => {
      const { changes, gaps } = call(w, command);
      assert.deepEqual([changes.length, changes.filter((change) => !isRight(change)), gaps], [count, [], []]);
    };
    const holds = (side, name, times) =>
      String(side.bytes) === files[name.replace('lib', 'src')] + 'formatted\n'.repeat(times);
    check(FORMAT, 1100, ({ name, before, after }) => holds(before, name, 0) && holds(after, name, 1));
    check(FORMAT, 1100, ({ name, before, after }) => holds(before, name, 1) && holds(after, name, 2));
    check(
      'mv src lib',
      2200,
      ({ name, after, movedFrom }) =>
        after.kind === 'absent' || movedFrom === w.file(name.replace('lib', 'src')),
    );
    check('rm -r lib', 1100, ({ name, before, after }) => holds(before, name, 2) && after.kind === 'absent');
  });

  it("tells git's part from the command's own", () => {
    const w = repository(sources(150), `git branch old; ${FORMAT}; ${COMMIT}`);
    const { changes } = call(w, 'git checkout -q old; echo own >> src/d0/0');
    const own = changes.filter(({ gitOperation }) => gitOperation !== 'checkout');
    assert.deepEqual(
      [changes.length, own.map(({ before, after }) => [before, after].map((side) => String(bytesIn(side))))],
      [151, [['file 0\nends here\n', 'file 0\nends here\nown\n']]],
    );
  });

  it('lists all files, and reads the tracked and small ones, when there is no time to write every one', () => {
    const big = 'x'.repeat(MIB);
    const w = repository({ 'tracked-big': big + big + big, 'tracked-medium': big, 'tracked-small': 'x' });
    const command = 'cp tracked-medium a-new; for f in tracked-*; do echo more >> $f; done';
    // That is time for 2 MiB and not for 3.
    const { changes, gaps } = call(w, command, () => 40);
    assert.deepEqual(
      [changes.map((change) => [change.name, isWhole(change)]).sort(), gaps],
      [
        [
          ['a-new', false],
          ['tracked-big', false],
          ['tracked-medium', true],
          ['tracked-small', true],
        ],
        [],
      ],
    );
  });

  it('sets more time aside for binary contents', () => {
    const wholeOf = (text) => {
      const w = repository({ a: text.repeat(3 * MIB), b: text.repeat(3 * MIB + 1) });
      return call(w, 'rm a b', () => 100).changes.filter(isWhole).length;
    };
    assert.deepEqual([wholeOf('x'), wholeOf('\0')], [2, 1]);
  });

  it('sets more time aside on a machine that has proved busy', () => {
    let left = 100_000;
    const allowance = new Allowance({ timeLeft: () => left });
    const hasTime = () => ((left = 30), allowance.hasTimeToRead(MIB));
    assert.equal(hasTime(), true);
    allowance.measuring(() => {
      const start = process.cpuUsage();
      while (process.cpuUsage(start).user < 25_000);
      left -= 100_000;
    });
    assert.equal(hasTime(), false);
  });

  it('lists as many files as there is time to write, and says how many are left', () => {
    const { changes, gaps } = call(repository(sources(100)), 'rm -r src', () => 0.99);
    assert.deepEqual([changes.length, changes.filter(isWhole)], [50, []]);
    assert.match(gaps.join(), /ran out before 50 files were compared/);
  });

  it("says so when there is no time to tell git's part from the command's own", () => {
    const w = repository(sources(50), `git branch old; ${FORMAT}; ${COMMIT}`);
    const { changes, gaps } = call(w, 'git checkout -q old', () => 0.99);
    assert.deepEqual(
      changes.map(({ gitOperation }) => gitOperation),
      Array(50).fill('checkout'),
    );
    assert.match(gaps.join(), /ran out before git's changes were told from the command's own/);
  });
});
