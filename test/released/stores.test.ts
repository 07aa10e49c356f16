/** Stores as released versions wrote them. Never change one: a later version has to open it as it is. */
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { MIGRATIONS } from '../../src/ledger/database/migrations';
import { openService } from '../../src/service/service';
import { cliJson } from '../support/cli';
import { posixOnly } from '../support/skipping';
import { answerTo, copyOf, RELEASED } from './answers';

/** Without the fields that a later version has added. */
function narrowed(found, expected) {
  if (Array.isArray(found)) return found.map((item, index) => narrowed(item, expected?.[index]));
  if (!found || !expected || typeof found !== 'object') return found;
  return Object.fromEntries(Object.keys(expected).map((key) => [key, narrowed(found[key], expected[key])]));
}

describe('a store of a released version', () => {
  for (const format of MIGRATIONS.map((_, index) => `format-${index + 1}`)) {
    it(`in ${format} is sound, takes in its inbox, and gives the same answers`, () => {
      const box = copyOf(join(RELEASED, format));
      assert.ok(readdirSync(box.store.inbox).length > 0);
      const { problems, waiting, rejected } = cliJson(box, ['doctor']).store;
      assert.deepEqual({ problems, waiting, rejected }, { problems: [], waiting: 0, rejected: 1 });
      const answers = JSON.parse(readFileSync(join(RELEASED, format, 'answers.json'), 'utf8'));
      for (const { args, ...expected } of answers)
        assert.deepEqual({ args, ...narrowed(answerTo(box, args), expected) }, { args, ...expected });
    });
  }

  posixOnly('in format-5 still blames the lines of expired contents', () => {
    const api = openService(copyOf(join(RELEASED, 'format-5')).store);
    try {
      const formatted = Buffer.from("old()\nadded(\n  'x',\n  1,\n)\n");
      const { changes, lines } = api.blame(['/tmp/released-project/aged.ts'], formatted);
      assert.deepEqual([lines, changes[0].after.reason], [[null, 0, 0, 0, 0], 'expired']);
    } finally {
      api.close();
    }
  });
});
