import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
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

  it('is followed also while the views keep asking, and never without its settings', async () => {
    const { host, ledger } = await access();
    const { store } = host;
    updateSettings(store, { keepContentsDays: 91 });
    await ledger.sync();
    rmSync(store.root, { recursive: true, maxRetries: 5 });
    await ledger.sync();
    // Both ledgers are empty, so their revisions do not tell them apart.
    let announced = 0;
    const listener = ledger.onDidChange(() => announced++);
    await ledger.sync();
    rmSync(store.root, { recursive: true, maxRetries: 5 });

    let isSyncing = true;
    const seen = new Set();
    const synced = ledger.sync().finally(() => (isSyncing = false));
    for (announced = 0; isSyncing; await sleep(1)) {
      ledger.api.gitFolders().catch(() => undefined);
      if (existsSync(store.ledger)) seen.add(readSettings(store).keepContentsDays);
    }
    await synced;
    listener.dispose();
    assert.deepEqual([[...seen], announced > 0], [[91], true]);
  });
});
