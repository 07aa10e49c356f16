import assert from 'node:assert/strict';
import { pairBySimilarity } from '../../src/text/similarity';

const lines = (word, count) => Array.from({ length: count }, (_, at) => `${word} ${at}\n`).join('');
const filesOf = (texts) =>
  new Map(Object.entries<string>(texts).map(([name, text]) => [name, Buffer.from(text)]));
const pairs = (old, added) => Object.fromEntries(pairBySimilarity(filesOf(old), filesOf(added)));

describe('pairing files by similarity', () => {
  it('needs half of the larger file', () => {
    assert.deepEqual(pairs({ a: lines('a', 5) }, { z: lines('a', 5) + lines('z', 5) }), { z: 'a' });
    assert.deepEqual(pairs({ a: lines('a', 5) }, { z: lines('a', 5) + lines('z', 6) }), {});
  });

  it('gives an old file to the new one that is most like it', () => {
    assert.deepEqual(pairs({ a: lines('a', 9) }, { y: lines('a', 6), z: lines('a', 8) }), { z: 'a' });
  });

  it('ignores line endings, a missing last one and a byte order mark', () => {
    assert.deepEqual(pairs({ a: '\uFEFFone\r\ntwo' }, { z: 'one\ntwo\n' }), { z: 'a' });
  });

  it('pairs no empty files', () => {
    assert.deepEqual(pairs({ a: '' }, { z: '' }), {});
  });

  it('pairs thousands of files that share a header', () => {
    const names = Array.from({ length: 2000 }, (_, at) => `file${at}`);
    const texts = (end) =>
      Object.fromEntries(names.map((name) => [name, lines('licence', 9) + lines(name, 3) + end]));
    assert.deepEqual(
      pairs(texts(''), texts('more\n')),
      Object.fromEntries(names.map((name) => [name, name])),
    );
  });
});
