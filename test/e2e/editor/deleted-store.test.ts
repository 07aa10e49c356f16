import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import { DEFAULT_SETTINGS, readSettings, updateSettings } from '../../../src/store/settings';
import { eventually } from './support/eventually';
import { access, configure } from './support/window';

describe('a store that is deleted under an open window', () => {
  after(async () => {
    await configure('secretPatterns', undefined);
    await configure('keepRootsDays', undefined);
    updateSettings((await access()).host.store, { keepContentsDays: undefined });
  });

  it("comes back with the user's settings, whether the editor or the file held them", async () => {
    const { host, ledger } = await access();
    const { store } = host;
    const expected = {
      ...DEFAULT_SETTINGS,
      secretPatterns: ['*.vault'],
      keepRootsDays: 365,
      keepContentsDays: 90,
    };
    await configure('secretPatterns', ['*.vault']);
    await configure('keepRootsDays', 365);
    updateSettings(store, { keepContentsDays: 90 });
    await eventually(() => assert.deepEqual(readSettings(store), expected));
    // A sync that is still running would create files in a store that is half gone.
    await ledger.sync();

    rmSync(store.root, { recursive: true, maxRetries: 5 });
    await eventually(() => assert.ok(existsSync(store.ledger)));
    assert.deepEqual(readSettings(store), expected);
  });
});
