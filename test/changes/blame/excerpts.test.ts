import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { decodeExcerpts, encodeExcerpts, excerptCutter } from '../../../src/changes/blame/excerpts';
import { findExcerpts } from '../../../src/changes/blame/find-excerpts';
import { search } from '../../support/properties';

function found(lines, own, later) {
  const excerpts = decodeExcerpts(encodeExcerpts(excerptCutter(lines)(own)));
  return findExcerpts(excerpts, later)
    .flat()
    .map(({ line }) => line)
    .sort((a, b) => a - b);
}

/** Lines are divided by `|`, and a `+` marks the session's: in `then` those that are kept, in `now` those to be found. */
function check(then, now) {
  const [old, later] = [then, now].map((marked) => marked.split('|'));
  const marks = (lines) => lines.flatMap((line, at) => (line.startsWith('+') ? at : []));
  const bare = (lines) => lines.map((line) => line.replace(/^\+/, ''));
  assert.deepEqual(found(bare(old), marks(old), bare(later)), marks(later));
}

describe('kept lines', () => {
  it('are found when lines are split, joined, indented or quoted anew', () => {
    check('a()|+f("x", 1)|b()', "a();|+f(|+  'x',|+  1,|+);|b();");
    check('a()|+f(|+1,|+2|+)|b()', 'a()|+f(1, 2)|b()');
    check('a()|+one()|+|+|+two()|b()', 'a()|+one()|+|+two()||b()');
  });

  it('are not found in a line that has other words too', () => {
    check('a()|+f(x)|b()', 'a()|f(x).g()|b()');
    check('a()|+say("a b")|b()', 'a()|say("ab")|b()');
  });

  it('are found between neighbours that have changed', () => {
    check('a()|b()|+cap = 3|c()|d()', 'a()|B()|+cap = 3|C()|d()');
    check('+f() {|+if (x) {|+one()|+}|+two()|+end()|+}', '+f() {|+if (x) {|ONE()|+}|TWO()|+end()|+}');
  });

  it('are not taken for a short line that somebody wrote elsewhere', () => {
    check('a()|b()|+cap = 3|c()|d()', 'x()|cap = 3|y()|a()|b()|c()|d()');
  });

  it('are found when they have moved as a block, or as a long line', () => {
    check('a()|+one()|+two()|b()|c()', 'a()|b()|c()|+one()|+two()');
    const long = '+const retriesBeforeGivingUp = readSetting("retries")';
    check(`a()|${long}|b()|c()`, `a()|b()|c()|${long}`);
  });

  it('are not found in a copy', () => {
    check('a()|+one()|+two()|b()', 'one()|two()|x()|a()|+one()|+two()|b()');
  });

  it('leave the end of a function to whoever wrote it', () => {
    check('+f() {|+one()|+}|+|g() {|two()|}', '+f() {|+one()|+}|+|new() {|three()|}||g() {|two()|}');
    check('a()|+f() {|+one()|+}|b()', 'a()|other() {|two()|}|b()');
  });

  it('are not found in the boilerplate around a block that is gone', () => {
    check('it(1) {|setUp()|run()|}|+it(2) {|+setUp()|+run()|+}|end()', 'it(1) {|setUp()|run()|}|end()');
  });

  it('are found in a file of one line, and among repeated lines', () => {
    check('+v2', '+v2');
    check('a()|x|x|+x|x|b()', 'a()|x|x|+x|x|b()');
  });

  it('are exactly the own lines of the version that they were cut from', async () => {
    const line = fc.oneof(
      fc.constantFrom('', '}', '  }', 'return;', ';'),
      fc.nat(999).map((n) => `f(${n})`),
    );
    await fc.assert(
      fc.property(fc.array(fc.tuple(line, fc.boolean()), { maxLength: 30, size: 'max' }), (marked) => {
        const lines = ['first()', ...marked.map(([each]) => each)];
        const own = marked.flatMap(([, isOwn], at) => (isOwn ? at + 1 : []));
        assert.deepEqual(found(lines, own, lines), own);
      }),
      search({ seed: 1, numRuns: 500 }),
    );
  });

  it('keep their stored form', () => {
    const stored = Buffer.from('22b038731d360000cfd97a57d67b000055653b0ba81a0000', 'hex');
    assert.deepEqual(encodeExcerpts(excerptCutter(['a()', 'f("x", 1);', '}'])([1])), stored);
  });
});
