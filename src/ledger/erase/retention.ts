/** Removes roots and contents by age and size. Each root has its own transaction, so recording never waits for long. */
import { DAY_MS, HOUR_MS } from '../../model/time';
import type { Settings } from '../../store/settings';
import { releaseContents } from '../contents/contents';
import type { Ledger } from '../database/ledger';
import { subtreeOf } from '../database/session-rows';
import { forgetShortcuts } from '../record/event-history';
import { deleteSession, dropEvidence } from './deletion';

export { DAY_MS };
/** Longer than a call can stay open, so that no fact that bears on an observation can still arrive. */
const OBSERVATION_LIFETIME_MS = 2 * DAY_MS;
const PRUNE_INTERVAL_MS = HOUR_MS;

export interface Pruned {
  rootsDeleted: number;
  rootsExpired: number;
}

type ContentColumns = Record<'before_content' | 'after_content', number | null>;

const contentsOf = (row: ContentColumns): (number | null)[] => [row.before_content, row.after_content];

const HOLDS_CONTENTS = `EXISTS (SELECT 1 FROM sessions JOIN receipts ON session_id = sessions.id
  WHERE root_id = roots.id AND coalesce(before_content, after_content) NOTNULL)`;

/** A root takes its reverts with it, so a revert that can still be undone counts as activity. */
const WAS_REVERTED_LATELY =
  'EXISTS (SELECT 1 FROM reverts WHERE root_id = roots.id AND time > @revertsCutoff)';

/** Whether this process should prune. True for one process each hour, and not in a new store's first hour. */
export function claimPruneTurn(ledger: Ledger): boolean {
  const now = ledger.now();
  const [last = null] = ledger.column<number | null>('SELECT pruned_at FROM housekeeping');
  if (last !== null && Math.abs(now - last) < PRUNE_INTERVAL_MS) return false;
  return (
    ledger.run('UPDATE housekeeping SET pruned_at = ? WHERE pruned_at IS ?', now, last) === 1 && last !== null
  );
}

/**
 * Roots first recorded after `spareAfter` are not removed by age, so that a freshly imported old stream can be read.
 */
export function applyRetention(ledger: Ledger, settings: Settings, spareAfter: number): Pruned {
  const now = ledger.now();
  const rootsCutoff = now - settings.keepRootsDays * DAY_MS;
  const contentsCutoff = now - settings.keepContentsDays * DAY_MS;
  const pruned = { rootsDeleted: 0, rootsExpired: 0 };

  const forOldestRoots = (
    where: string,
    before: number,
    pruneRoot: (root: number, activity: number) => boolean,
  ): void => {
    const due = `FROM roots WHERE NOT pinned AND last_activity < @before AND ${where}`;
    const values = { before, spareAfter, revertsCutoff: Math.max(rootsCutoff, contentsCutoff) };
    for (const id of ledger.column<number>(`SELECT id ${due} ORDER BY last_activity, id`, values)) {
      // Checked again under the write lock, because the root may have been pinned or resumed meanwhile.
      const shouldContinue = ledger.write(() => {
        const [activity] = ledger.column<number>(`SELECT last_activity ${due} AND id = @id`, {
          ...values,
          id,
        });
        return activity === undefined || pruneRoot(id, activity);
      });
      if (!shouldContinue) return;
    }
  };
  const expire = (root: number): number => {
    pruned.rootsExpired += 1;
    return releaseContents(ledger, dropEvidence(ledger, subtreeOf(ledger, root), 'expired'));
  };

  forOldestRoots(`recorded_at <= @spareAfter AND NOT ${WAS_REVERTED_LATELY}`, rootsCutoff, (root) => {
    deleteSession(ledger, root, now, 'expired');
    pruned.rootsDeleted += 1;
    return true;
  });
  forOldestRoots(`recorded_at <= @spareAfter AND ${HOLDS_CONTENTS}`, contentsCutoff, (root) => {
    expire(root);
    return true;
  });
  ledger.write(() => {
    expireSessionless(ledger, contentsCutoff);
    ledger.run(
      'DELETE FROM receipts WHERE session_id IS NULL AND time < ?',
      Math.min(rootsCutoff, contentsCutoff),
    );
    if (
      ledger.run(
        'DELETE FROM events WHERE session_id IS NULL AND time < ?',
        Math.min(rootsCutoff, contentsCutoff),
      )
    ) {
      forgetShortcuts(ledger);
    }
    ledger.run('DELETE FROM rejected WHERE time < ?', contentsCutoff);
    ledger.run(
      'DELETE FROM reverts WHERE time < ? AND root_id IN (SELECT id FROM roots WHERE NOT pinned)',
      contentsCutoff,
    );
    ledger.run('DELETE FROM unused_uploads WHERE time < ?', contentsCutoff);
    const observed = ledger.all<ContentColumns>(
      'DELETE FROM observations WHERE time < ? RETURNING before_content, after_content',
      now - OBSERVATION_LIFETIME_MS,
    );
    releaseContents(ledger, observed.flatMap(contentsOf));
  });

  let excess = bytesOverLimit(ledger, settings.keepContentsBytes);
  if (excess <= 0) return pruned;
  forOldestRoots(HOLDS_CONTENTS, Infinity, (root, activity) => {
    excess -= expireSessionless(ledger, activity);
    if (excess > 0) excess -= expire(root);
    return excess > 0;
  });
  if (excess > 0) ledger.write(() => expireSessionless(ledger, Infinity));
  return pruned;
}

/** Changes without a session have no root, so each counts from its own time. Returns the bytes freed. */
function expireSessionless(ledger: Ledger, before: number): number {
  const old = 'session_id IS NULL AND time < ? AND coalesce(before_content, after_content) NOTNULL';
  const held = ledger.all<ContentColumns>(
    `SELECT before_content, after_content FROM receipts WHERE ${old}`,
    before,
  );
  ledger.run(
    `UPDATE receipts SET before_content = NULL, before_state = iif(before_state = 'bytes', 'expired', before_state),
       after_content = NULL, after_state = iif(after_state = 'bytes', 'expired', after_state) WHERE ${old}`,
    before,
  );
  return releaseContents(ledger, held.flatMap(contentsOf));
}

function bytesOverLimit(ledger: Ledger, limit: number): number {
  // Adding up the contents reads the whole file, which is needless while all of it fits.
  if (ledger.number('PRAGMA page_count') * ledger.number('PRAGMA page_size') <= limit) return 0;
  return (
    ledger.number(
      'SELECT (SELECT total(length(data)) FROM contents) + (SELECT total(length(data)) FROM chunks)',
    ) - limit
  );
}
