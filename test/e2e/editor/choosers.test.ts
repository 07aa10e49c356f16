import assert from 'node:assert/strict';
import { mkdtempSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Recording } from './support/recording';
import { access, record, run, runAndAccept, sessions } from './support/window';

describe('a chooser of sessions', () => {
  it('offers what the views list, and archived sessions to Unarchive', async () => {
    const { host, ledger } = await access();
    const [older, newer] = [await record('Older here'), await record('Newer here')];
    const far = Recording.start(host.store, mkdtempSync(join(homedir(), 'far-')), 'Newest elsewhere');
    await sessions.rowAt('Newer here');
    await ledger.sync();
    const archived = () =>
      Promise.all(
        [older, newer, far].map(async ({ session }) => (await ledger.api.session(session.id)).archived),
      );

    await runAndAccept('agentLineage.archive');
    assert.deepEqual(await archived(), [false, true, false]);
    await runAndAccept('agentLineage.rename', undefined, 'Picked');
    assert.equal((await ledger.api.session(older.session.id)).title, 'Picked');
    await runAndAccept('agentLineage.unarchive');
    assert.deepEqual(await archived(), [false, false, false]);

    await run('agentLineage.showAllWorkspaces');
    try {
      await runAndAccept('agentLineage.archive');
    } finally {
      await run('agentLineage.showThisWorkspace');
    }
    assert.deepEqual(await archived(), [false, false, true]);
    await ledger.api.delete(far.session.id);
  });
});
