import type { SeenCheckout } from '../../model/checkout';
import { absolutePath } from '../../model/paths';
import type { Ledger } from '../database/ledger';
import { touchRoot } from '../database/session-rows';

/** Events arrive in any order, so a session's row for a checkout keeps what its latest call saw. */
export function recordCheckouts(
  ledger: Ledger,
  at: { session: number; call: number; time: number },
  checkouts: readonly SeenCheckout[],
): void {
  for (const { top, repository, branch = null, commits = [] } of checkouts) {
    const values = {
      ...at,
      top: absolutePath(top, null),
      repository: absolutePath(repository, null),
      branch,
    };
    ledger.run(
      `INSERT INTO checkouts (session_id, top, repository, branch, time)
       VALUES (@session, @top, @repository, @branch, @time)
       ON CONFLICT DO UPDATE SET (repository, branch, time) = (excluded.repository, excluded.branch, excluded.time)
         WHERE excluded.time >= time`,
      values,
    );
    for (const hash of commits) {
      ledger.run(
        'INSERT OR IGNORE INTO commits (call_id, hash, repository, time) VALUES (@call, @hash, @repository, @time)',
        { ...values, hash },
      );
    }
  }
  touchRoot(ledger, at.session);
}
