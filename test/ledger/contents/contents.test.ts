import * as fc from 'fast-check';
import assert from 'node:assert/strict';
import { hash, randomBytes } from 'node:crypto';
import { putContent, readContent, releaseContents } from '../../../src/ledger/contents/contents';
import { search } from '../../support/properties';
import { Story } from '../story';

const source = (count) =>
  Array.from({ length: count }, (_, line) => `const v${line} = '${hash('md5', `${line}`)}';\n`);

describe('contents', () => {
  it('come back byte for byte, and leave nothing behind', async () => {
    const { ledger } = new Story().context;
    const bytes = fc.tuple(fc.uint8Array({ maxLength: 3000, size: 'max' }), fc.nat(30));
    await fc.assert(
      fc.property(fc.array(bytes, { maxLength: 4 }), (specs) => {
        const files = specs.map(([unit, times]) => Buffer.concat(Array(times).fill(unit)));
        ledger.write(() => {
          const ids = files.map((file) => putContent(ledger, file));
          for (const file of files) assert.deepEqual(readContent(ledger, hash('sha256', file)), file);
          releaseContents(ledger, ids);
        });
        assert.equal(
          ledger.number('SELECT (SELECT count(*) FROM contents) + (SELECT count(*) FROM chunks)'),
          0,
        );
      }),
      search({ seed: 1, numRuns: 40 }),
    );
  });

  it('share all but the edited part between versions, and outlive each other', () => {
    const { ledger } = new Story().context;
    const first = source(2000);
    const second = Buffer.from(first.with(900, 'changed\n').join(''));
    const firstId = putContent(ledger, Buffer.from(first.join('')));
    const chunks = ledger.number('SELECT count(*) FROM chunks');
    putContent(ledger, second);
    assert.ok(chunks > 15 && ledger.number('SELECT count(*) FROM chunks') <= chunks + 2);
    releaseContents(ledger, [firstId]);
    assert.deepEqual(readContent(ledger, hash('sha256', second)), second);
  });

  it('are refused when damaged', () => {
    const { ledger } = new Story().context;
    const bytes = randomBytes(20_000);
    putContent(ledger, bytes);
    ledger.run('DELETE FROM chunks WHERE id = 2');
    assert.throws(() => readContent(ledger, hash('sha256', bytes)), /missing or damaged/);
  });
});
