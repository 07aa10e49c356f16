/** Removes roots and contents by age and size. Each root has its own transaction, so recording never waits for long. */
import { DAY_MS, HOUR_MS } from '../../model/time';
import { CLOCK_JUMP_MS } from '../../store/clock';
import type { Settings } from '../../store/settings';
import { releaseContents } from '../contents/contents';
import type { Ledger } from '../database/ledger';
import { forgetShortcuts } from '../record/event-history';
import { deleteSession } from './deletion';
import type { Expiry } from './expiry';

/** Longer than a call can stay open, so that no fact that bears on an observation can still arrive. */
const OBSERVATION_LIFETIME_MS = 2 * DAY_MS;
const PRUNE_INTERVAL_MS = HOUR_MS;
const PAUSE_MS = 10_000;
const CLOCK_DOUBT_MS = 3 * DAY_MS;

export interface Pruned {
  rootsDeleted: number;
  rootsExpired: number;
}

type ContentColumns = Record<'before_content' | 'after_content', number | null>;

const contentsOf = (row: ContentColumns): (number | null)[] => [row.before_content, row.after_content];

const HOLDS_CONTENTS = `EXISTS (SELECT 1 FROM sessions JOIN receipts ON session_id = sessions.id
  WHERE root_id = roots.id AND (coalesce(before_content, after_content) NOTNULL
    OR (imported AND EXISTS (SELECT 1 FROM seen_texts WHERE receipt_id = receipts.id))))`;

/** A root that was recorded in the future, by a wrong clock, is not fresh. */
const IS_FRESH = '(recorded_at > @spareAfter AND recorded_at < @tomorrow)';

/** A root takes its reverts with it, so a revert that can still be undone counts as activity. */
const WAS_REVERTED_LATELY =
  'EXISTS (SELECT 1 FROM reverts WHERE root_id = roots.id AND time > @revertsCutoff)';

/**
 * The time that this process should prune by, if it is its turn: one process has a turn each hour, and none in a new
 * store's first hour. After a jump of the clock that is the time before the jump, and the next turn is days away, so a
 * wrong clock can be put right before it has erased anything.
 */
export function claimPruneTurn(ledger: Ledger, now: number): number | undefined {
  const [last = null] = ledger.column<number | null>('SELECT pruned_at FROM housekeeping');
  const elapsed = last === null ? 0 : now - last;
  // While a jump is doubted, `pruned_at` lies ahead, at the end of the doubt.
  if (last !== null && elapsed >= -CLOCK_DOUBT_MS && elapsed < PRUNE_INTERVAL_MS) return undefined;
  const hasJumped = elapsed < 0 || elapsed > CLOCK_JUMP_MS;
  const next = hasJumped ? now + CLOCK_DOUBT_MS : now;
  const isOurTurn =
    ledger.run('UPDATE housekeeping SET pruned_at = ? WHERE pruned_at IS ?', next, last) === 1;
  if (!isOurTurn || last === null || elapsed < 0) return undefined;
  return hasJumped ? last : now;
}

/** The wall clock's time from which `claimPruneTurn` gives the next turn. */
export const nextPruneTurn = (ledger: Ledger): number =>
  ledger.number('SELECT coalesce(pruned_at, 0) FROM housekeeping') + PRUNE_INTERVAL_MS;

/** Has the next turn come soon, unless the clock is in doubt. `now` is what `claimPruneTurn` gave. */
export function bringNextTurnForward(ledger: Ledger, now: number): void {
  ledger.run(
    'UPDATE housekeeping SET pruned_at = ? WHERE pruned_at = ?',
    now - PRUNE_INTERVAL_MS + PAUSE_MS,
    now,
  );
}

/**
 * Roots first recorded after `spareAfter` are not removed by age, so that a freshly imported old stream can be read.
 */
export function applyRetention(
  ledger: Ledger,
  settings: Settings,
  expiry: Expiry,
  spareAfter: number,
  now: number,
): Pruned {
  const rootsCutoff = now - settings.keepRootsDays * DAY_MS;
  const contentsCutoff = now - settings.keepContentsDays * DAY_MS;
  const pruned = { rootsDeleted: 0, rootsExpired: 0 };

  const forOldestRoots = (
    where: string,
    before: number,
    pruneRoot: (root: number, activity: number) => boolean,
    prepare: (roots: readonly number[], index: number) => boolean = () => true,
  ): void => {
    const due = `FROM roots WHERE NOT pinned AND last_activity < @before AND ${where}`;
    const values = {
      before,
      spareAfter,
      tomorrow: ledger.now() + DAY_MS,
      revertsCutoff: Math.max(rootsCutoff, contentsCutoff),
    };
    const roots = ledger.column<number>(`SELECT id ${due} ORDER BY last_activity, id`, values);
    for (const [index, id] of roots.entries()) {
      if (!prepare(roots, index)) return;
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
    return expiry.expire(root);
  };

  forOldestRoots(`NOT ${IS_FRESH} AND NOT ${WAS_REVERTED_LATELY}`, rootsCutoff, (root) => {
    deleteSession(ledger, root, now, 'expired');
    pruned.rootsDeleted += 1;
    return true;
  });
  forOldestRoots(
    `NOT ${IS_FRESH} AND ${HOLDS_CONTENTS}`,
    contentsCutoff,
    (root) => {
      expire(root);
      return true;
    },
    (roots, index) => expiry.prepare(roots, index, true),
  );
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
  forOldestRoots(
    HOLDS_CONTENTS,
    Infinity,
    (root, activity) => {
      excess -= expireSessionless(ledger, activity);
      if (excess > 0) excess -= expire(root);
      return excess > 0;
    },
    (roots, index) => expiry.prepare(roots, index, false),
  );
  if (excess > 0 && !expiry.isUnfinished) ledger.write(() => expireSessionless(ledger, Infinity));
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
