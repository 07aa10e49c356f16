/** Stores as released versions wrote them. Never change one: a later version has to open it as it is. */
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { MIGRATIONS } from '../../src/ledger/database/migrations';
import { cliJson } from '../support/cli';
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
});
