import assert from 'node:assert/strict';
import Database from 'better-sqlite3';
import * as fc from 'fast-check';
import { readTable } from '../../../src/agents/copilot/sqlite-table';
import { search } from '../../support/properties';

function database(pageSize, rows) {
  const db = new Database(':memory:');
  db.exec(
    `PRAGMA page_size = ${pageSize}; CREATE TABLE other (a); CREATE TABLE t (id TEXT PRIMARY KEY, n, text)`,
  );
  const insert = db.prepare('INSERT INTO t VALUES (?, ?, ?)');
  rows.forEach(([n, text], index) => insert.run(`id${index}`, n, text));
  db.exec("DELETE FROM t WHERE rowid % 5 = 0; UPDATE t SET text = text || 'é' WHERE rowid % 3 = 0");
  const expected = db.prepare('SELECT id, NULL, text FROM t ORDER BY rowid').raw().all();
  const bytes = db.serialize();
  db.close();
  return { bytes, expected };
}

describe('reading a table from the bytes of a SQLite file', () => {
  it('agrees with SQLite, across pages and with rows that overflow', async () => {
    const text = fc
      .tuple(fc.string({ unit: 'grapheme' }), fc.nat(600))
      .map(([part, times]) => part.repeat(times));
    const rows = fc.array(
      fc.tuple(
        fc.oneof(fc.bigInt(-(2n ** 62n), 2n ** 62n), fc.nat(300).map(BigInt), fc.double()),
        fc.option(text),
      ),
      { maxLength: 150, size: 'max' },
    );
    await fc.assert(
      fc.property(fc.constantFrom(512, 4096, 65536), rows, (pageSize, values) => {
        const { bytes, expected } = database(pageSize, values);
        assert.deepEqual(readTable(bytes, 't').rows, expected);
        assert.equal(readTable(bytes, 'missing'), undefined);
      }),
      search({ seed: 6, numRuns: 40 }),
    );
  });

  it('refuses a file that is cut short, or whose pages form a loop', () => {
    const { bytes } = database(512, Array(100).fill([1, 'some text']));
    assert.throws(() => readTable(bytes.subarray(0, 2048), 't'));
    const overflowing = database(512, [[1, 'x'.repeat(3000)]]).bytes;
    assert.throws(() => readTable(overflowing.subarray(0, -100), 't'), /cut short/);
    // The table's root is page 3. Its last child becomes itself.
    bytes.writeUInt32BE(3, 2 * 512 + 8);
    assert.throws(() => readTable(bytes, 't'), /used twice/);
  });
});
