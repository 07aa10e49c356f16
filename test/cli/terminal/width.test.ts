import assert from 'node:assert/strict';
import * as fc from 'fast-check';
import { cut, paragraph, piecesOf, widthOf, wrapped } from '../../../src/cli/terminal/width';
import { search } from '../../support/properties';

const WIDTHS = { a: 1, '©': 1, 'e\u0301': 1, 認: 2, 한: 2, '🎉': 2, '👩‍💻': 2, '🇸🇪': 2, '❤️': 2 };
const characters = fc.array(fc.constantFrom(...Object.keys(WIDTHS)), { maxLength: 400, size: 'max' });

describe('text in a terminal', () => {
  it('is as wide as its characters are drawn', () => {
    assert.deepEqual(Object.keys(WIDTHS).map(widthOf), Object.values(WIDTHS));
  });

  it('is divided only between characters, into pieces that are as full as they can be', async () => {
    await fc.assert(
      fc.property(characters, fc.integer({ min: 2, max: 30 }), (text, width) => {
        const expected = [''];
        let taken = 0;
        for (const character of text) {
          if (taken + WIDTHS[character] > width) {
            expected.push('');
            taken = 0;
          }
          expected[expected.length - 1] += character;
          taken += WIDTHS[character];
        }
        assert.deepEqual([...piecesOf(text.join(''), width)], expected);
      }),
      search({ seed: 1, numRuns: 100 }),
    );
  });

  it('is cut only if it does not fit', () => {
    assert.deepEqual(
      [cut('認証👩‍💻', 6), cut('認証👩‍💻x', 6), cut('e\u0301e\u0301e\u0301', 2), cut('one two', 5)],
      ['認証👩‍💻', '認証…', 'e\u0301…', 'one…'],
    );
  });

  it('wraps between words, within text that has no spaces, and never within a path', () => {
    assert.deepEqual(wrapped('one two three', 7), ['one two', 'three']);
    assert.deepEqual(wrapped('by 認証認証認証 now', 8), ['by 認証', '認証認証', 'now']);
    assert.deepEqual(wrapped('see /a/long/path now', 8), ['see', '/a/long/path', 'now']);
  });

  it('ends a paragraph that is too long with an ellipsis', () => {
    assert.deepEqual(paragraph('one two three four five', 9, 2), ['one two', 'three…']);
    assert.deepEqual(paragraph('/a/long/path', 8, 2), ['/a/long/', 'path']);
    assert.deepEqual(paragraph('one two', Infinity, 1), ['one two']);
  });
});
