import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { DEFAULT_SETTINGS, readSettings, updateSettings } from '../../src/store/settings';
import { sandbox } from '../support/sandbox';

function storeWith(text) {
  const { store } = sandbox();
  mkdirSync(store.root);
  writeFileSync(store.settings, text);
  return store;
}

describe('the settings file', () => {
  it('reads the same with a BOM and CRLF, and when empty or missing', () => {
    assert.equal(readSettings(storeWith('\uFEFF{\r\n  "maxFileBytes": 5\r\n}\r\n')).maxFileBytes, 5);
    assert.deepEqual(
      [readSettings(storeWith('\n')), readSettings(sandbox().store)],
      [DEFAULT_SETTINGS, DEFAULT_SETTINGS],
    );
  });

  it('names a value that cannot be used', () => {
    assert.throws(
      () => readSettings(storeWith('{"keepRootsDays": "30"}')),
      /"keepRootsDays" must be a number/,
    );
    assert.throws(() => readSettings(storeWith('{"secretPatterns": "*.x"}')), /list of strings/);
    assert.throws(() => readSettings(storeWith('{')), /cannot be read as JSON/);
  });

  it('keeps members that an update does not name, and refuses a bad update', () => {
    const store = storeWith('{"later": true, "maxFileBytes": 5}');
    updateSettings(store, { maxFileBytes: undefined, hookBudgetMs: 500 });
    assert.throws(() => updateSettings(store, { hookBudgetMs: -1 }), /hookBudgetMs/);
    assert.deepEqual(JSON.parse(readFileSync(store.settings, 'utf8')), { later: true, hookBudgetMs: 500 });
  });
});
