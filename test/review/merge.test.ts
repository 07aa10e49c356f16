import assert from 'node:assert/strict';
import { mergeLines } from '../../src/review/merge';

const merged = (...texts) =>
  mergeLines(...texts.map((text) => Buffer.from(text, 'latin1')))?.toString('latin1');

describe('a three-way merge', () => {
  const cases = {
    'keeps changes to neighbouring lines': ['a\nb\n', 'A\nb\n', 'a\nB\n', 'A\nB\n'],
    'keeps an insertion beside a replaced line': ['a\nb\n', 'a\nx\nb\n', 'a\nB\n', 'a\nx\nB\n'],
    'takes the same change once': ['a\nb\nc\n', 'A\nb\nC\n', 'A\nb\nc\n', 'A\nb\nC\n'],
    'keeps CRLF and bytes that are not UTF-8': [
      '\xe9\r\nb\r\n',
      '\xe9\r\nB\r\n',
      '\xe8\r\nb\r\n',
      '\xe8\r\nB\r\n',
    ],
    'refuses two changes to one line': ['a\n', 'b\n', 'c\n', undefined],
    'refuses two insertions at one place': ['a\n', 'a\nb\n', 'a\nc\n', undefined],
    'refuses an insertion into deleted lines': ['a\nb\nc\n', 'c\n', 'a\nx\nb\nc\n', undefined],
    'refuses to join two lines': ['a\n', 'a', 'a\nb\n', undefined],
    'refuses binary files': ['\0\na\nb\n', '\0\nA\nb\n', '\0\na\nB\n', undefined],
  };
  for (const [name, [base, ours, theirs, result]] of Object.entries(cases)) {
    it(name, () =>
      assert.deepEqual([merged(base, ours, theirs), merged(base, theirs, ours)], [result, result]),
    );
  }
});
