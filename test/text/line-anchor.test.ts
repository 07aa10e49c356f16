import assert from 'node:assert/strict';
import { anchorAt, followAnchor } from '../../src/text/line-anchor';

/** Each text is its lines with spaces between them. The marked line has `>` before it, or `?` where it is not found. */
function check(...texts: string[]) {
  const linesOf = (text) => text.split(' ').map((word) => word.replace(/^[>?]/, ''));
  const [first, ...later] = texts;
  let anchor = anchorAt(
    linesOf(first),
    first.split(' ').findIndex((word) => word.startsWith('>')),
  );
  for (const text of later) {
    const found = followAnchor(anchor, linesOf(text));
    anchor = found.anchor;
    const marked = linesOf(text).map((word, line) =>
      line === anchor.line ? `${found.isFound ? '>' : '?'}${word}` : word,
    );
    assert.equal(marked.join(' '), text);
  }
}

describe('a line anchor', () => {
  it('moves with lines that come and go above it', () => check('a b >c d', 'x a y b z >c d', '>c d'));

  it('stays on a line that is edited, also at the ends', () => {
    check('a >b c', 'a >b2 c', 'x a >b3 c');
    check('>a b c', '>a2 b c');
    check('a b >c', 'a b >c2');
  });

  it('tells equal lines apart by their neighbours', () => check('a } b >} c }', 'x } a } b >} c }'));

  it('stays on an edited line although its old text is elsewhere', () =>
    check('a b c >d e f g d', 'a b c >x e f g d'));

  it('follows a cut and paste', () => check('a b >c d e f g', 'a b ?d e f g', 'a b d e f >c g'));

  it('is found again after the text was empty', () => check('a >b c', '?', 'x a >b c'));
});
