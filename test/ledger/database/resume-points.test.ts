import assert from 'node:assert/strict';
import { openLedger } from '../../../src/ledger/database/ledger';
import { MIGRATIONS } from '../../../src/ledger/database/migrations';
import { resumePointOf } from '../../../src/ledger/resume/read-point';
import { sandbox } from '../../support/sandbox';

describe('a store from before sessions could be resumed', () => {
  it("takes a session's folder only from what the hook alone can have said", () => {
    const { store } = sandbox();
    const old = openLedger(store, Date.now, MIGRATIONS.slice(0, 3));
    old.write(() => {
      old.run("INSERT INTO sources (id, uri) VALUES (1, 'urn:anthropic:claude-code')");
      for (const id of [1, 2, 3]) {
        old.run("INSERT INTO roots (id, mode, last_activity, recorded_at) VALUES (?, 'full', 9, 9)", id);
        old.run(
          `INSERT INTO sessions (id, public_id, root_id, creation, source_id, native_session, native_agent, cwd, state, last_activity)
           VALUES (@id, @id, @id, 'seen', 1, @id, '', '/said/by/anyone', iif(@id = 1, 'ended', 'idle'), 9)`,
          { id },
        );
      }
      old.run(
        `INSERT INTO calls (session_id, native_id, started_at, folders)
         VALUES (1, 'later', 2, '["/later"]'), (1, 'first', 1, '["/watched", "/named"]'), (3, 'reported', 1, NULL)`,
      );
      old.run("INSERT INTO checkouts VALUES (2, '/checkout', '/checkout/.git', 'main', 1)");
    });
    old.close();

    const ledger = openLedger(store);
    assert.deepEqual(
      [1, 2, 3].map((id) => resumePointOf(ledger, id)),
      [
        { folder: '/watched', project: '/watched', time: 9, hasEnded: true },
        { folder: '/checkout', project: '/checkout', time: 9, hasEnded: false },
        undefined,
      ],
    );
    ledger.close();
  });
});
