import assert from 'node:assert/strict';
import { readFileSync, statSync } from 'node:fs';
import { openLedger } from '../../../src/ledger/database/ledger';
import { MIGRATIONS } from '../../../src/ledger/database/migrations';
import { sandbox } from '../../support/sandbox';
import { Story } from '../story';

const NEXT_FORMAT = [...MIGRATIONS, 'ALTER TABLE sessions ADD COLUMN colour TEXT'];

describe('the ledger file', () => {
  it('is a numbered WAL database that only its owner can read', () => {
    const { store } = sandbox();
    const ledger = openLedger(store);
    assert.equal(ledger.number('PRAGMA user_version'), MIGRATIONS.length);
    assert.deepEqual(ledger.column('PRAGMA journal_mode'), ['wal']);
    if (process.platform !== 'win32') {
      const modes = [store.root, store.ledger, `${store.ledger}-wal`].map(
        (path) => statSync(path).mode & 0o777,
      );
      assert.deepEqual(modes, [0o700, 0o600, 0o600]);
    }
    ledger.close();
  });

  it('keeps its rows through a migration', async () => {
    const story = new Story();
    await story.import(story.start('a'));
    const ledger = openLedger(story.box.store, Date.now, NEXT_FORMAT);
    assert.deepEqual(ledger.all('SELECT native_session, colour FROM sessions'), [
      { native_session: 'a', colour: null },
    ]);
    ledger.close();
  });

  it('stays in its old format when a migration fails halfway', () => {
    const { store } = sandbox();
    openLedger(store).close();
    assert.throws(() => openLedger(store, Date.now, [...NEXT_FORMAT, 'NONSENSE']), /syntax error/);
    const ledger = openLedger(store);
    assert.throws(() => ledger.all('SELECT colour FROM sessions'), /no such column/);
    ledger.close();
  });

  it('refuses a newer format and leaves it as it is', () => {
    const { store } = sandbox();
    openLedger(store, Date.now, NEXT_FORMAT).close();
    const bytes = readFileSync(store.ledger);
    assert.throws(
      () => openLedger(store),
      new RegExp(`has format ${NEXT_FORMAT.length}.*Update Agent Lineage`),
    );
    assert.deepEqual(readFileSync(store.ledger), bytes);
  });
});
