/** Keeps what the hook and the editor saw, and derives receipts from it whenever a fact that bears on them arrives. */
import { parseTime } from '../../model/time';
import type { CapturedChange } from '../../protocol/extensions';
import { releaseContents } from '../contents/contents';
import { operationOfStored, type SideColumns, sidesOf, storeCaptured } from '../contents/stored-sides';
import type { Ledger } from '../database/ledger';
import { touchRoot } from '../database/session-rows';
import { keepHeirs, settleIfJudged } from '../verdicts/settle';
import { attribute } from './attribution';
import type { Share } from './candidates';
import { cutLikeReported, groupPieces, type Labels, type ReportedPiece } from './git-pieces';
import type { Occurrence } from './occurrence';
import { factsOfCalls, type PathSpan } from './overlapping-calls';
import { writeReceipt } from './receipts';
import type { Sighting } from './sightings';

interface SightingRow extends SideColumns {
  /**
   * Null if the row is a receipt without an observation. It helps to attribute the others, but is not derived again.
   */
  observation: number | null;
  event: number;
  claim: Sighting['claim'];
  session: number | null;
  turn: number | null;
  call: number | null;
  moved_from: string | null;
  git_operation: string | null;
  arrived: number;
  restored: number;
  permissions: number | null;
  through_editor: number | null;
  writtenAt: number | null;
  since: number;
  time: number;
}

type Seen = SightingRow & ReportedPiece;

export function recordObservation(
  ledger: Ledger,
  path: string,
  change: CapturedChange,
  at: Occurrence,
): void {
  const before = storeCaptured(ledger, change.before);
  const after = storeCaptured(ledger, change.after);
  const since = Math.min(parseTime(change.since), at.time);
  if (at.imported) {
    // Imported history overlaps nothing that we observed, so its receipt is written directly.
    const sides = { before, after };
    writeReceipt(ledger, {
      ...at,
      ...sides,
      attribution: 'exact',
      path,
      operation: operationOfStored(sides),
      movedFrom: null,
      since,
    });
    return;
  }
  // prettier-ignore
  ledger.run(
    `INSERT INTO observations (
       event_id, session_id, turn_id, call_id, claim, path, moved_from, git_operation, since, time, written_at,
       arrived, restored, permissions, before_state, before_content, before_mode, before_print, after_state, after_content, after_mode, after_print)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
    at.event, at.session, at.turn, at.call, change.claim, path, change.movedFrom ?? null, change.gitOperation ?? null, since, at.time,
    change.writtenAt === undefined ? null : parseTime(change.writtenAt),
    Number(change.arrived ?? false), Number(change.restored ?? false), change.permissions ?? null,
    before.state, before.content, before.mode, before.print, after.state, after.content, after.mode, after.print,
  );
  reattribute(ledger, path, since, at.time);
}

/** Derives the receipts of all observations from `since` on again, after we learn more about calls or sessions. */
export function reattributeDuring(ledger: Ledger, since: number): void {
  const spans = ledger.all<{ path: string; since: number; time: number }>(
    `SELECT path, min(since) AS since, max(time) AS time FROM observations INDEXED BY observations_by_time
     WHERE time >= ? GROUP BY path`,
    since,
  );
  for (const span of spans) reattribute(ledger, span.path, span.since, span.time);
}

export function reattribute(ledger: Ledger, path: string, since: number, until: number): void {
  if (
    !ledger.get('SELECT 1 FROM observations WHERE path = ? AND time >= ? AND since <= ?', path, since, until)
  )
    return;
  const span = { path, since, until };
  const rows = connectedSightings(ledger, span).map((row): Seen => ({
    ...row,
    ...sidesOf(row),
    throughEditor: row.through_editor === 1,
    movedFrom: row.moved_from,
    gitOperation: row.git_operation,
    isRestored: row.restored === 1,
  }));
  const changes = groupPieces(rows);
  const shares = attribute({ sightings: changes.map(({ whole }) => whole), ...factsOfCalls(ledger, span) });
  const released = changes.flatMap(({ whole, pieces }) => {
    if (whole.observation === null) return [];
    const cut = cutLikeReported(ledger, path, pieces, shares.get(whole) ?? []);
    const movedFrom = pieces.find((row) => row.movedFrom !== null)?.movedFrom ?? null;
    return pieces.flatMap((row) => replaceReceipts(ledger, path, { ...row, movedFrom }, cut.get(row) ?? []));
  });
  settleIfJudged(ledger, span);
  releaseContents(ledger, released);
}

/** The path's sightings that overlap the span, directly or through one another. Widens `span` to cover them. */
function connectedSightings(ledger: Ledger, span: PathSpan): SightingRow[] {
  for (;;) {
    const rows = ledger.all<SightingRow>(
      `SELECT seen.*, through_editor FROM (
         SELECT id AS observation, event_id AS event, claim, session_id AS session, turn_id AS turn, call_id AS call,
           moved_from, git_operation, arrived, restored, permissions, since, time, before_state, before_content, before_mode, before_print,
           after_state, after_content, after_mode, after_print, written_at AS writtenAt
         FROM observations WHERE path = @path AND time >= @since AND since <= @until
         UNION ALL
         SELECT NULL, event_id, iif(attribution = 'exact', 'exact', 'observed'), session_id, turn_id, call_id,
           moved_from, git_operation, arrived, restored, permissions, since, time, before_state, before_content, before_mode, NULL,
           after_state, after_content, after_mode, NULL, NULL
         FROM receipts WHERE path = @path AND time >= @since AND since <= @until
           AND observation_id IS NULL AND coalesce(recorded_attribution, attribution) NOTNULL
           AND inherited_from IS NULL AND NOT imported) AS seen
       LEFT JOIN calls ON calls.id = seen.call LEFT JOIN events ON events.id = seen.event
       ORDER BY seen.time, seen.since, events.native_id`,
      span,
    );
    const { since, until } = span;
    for (const row of rows) {
      span.since = Math.min(span.since, row.since);
      span.until = Math.max(span.until, row.time);
    }
    if (span.since === since && span.until === until) return rows;
  }
}

/** Returns the contents that the earlier receipts held. Those that were computed may no longer be needed. */
function replaceReceipts(
  ledger: Ledger,
  path: string,
  row: Seen,
  shares: (Share & Labels)[],
): (number | null)[] {
  const { observation } = row;
  if (observation === null) return [];
  const derived = ledger.all<{ id: number; piece: number; session: number } & SideColumns>(
    'SELECT *, session_id AS session FROM receipts WHERE observation_id = ?',
    observation,
  );
  const kept = new Set<string>();
  shares.forEach((share, piece) => {
    const operation = operationOfStored(share);
    for (const owner of share.owners) {
      const key = `${piece} ${owner.session}`;
      if (kept.has(key)) continue;
      kept.add(key);
      writeReceipt(ledger, {
        ...share,
        session: owner.session,
        turn: owner.turn,
        call: owner.call,
        event: row.event,
        path,
        operation,
        movedFrom: operation === 'create' ? row.movedFrom : null,
        arrived: row.arrived === 1,
        restored: share.isRestored,
        permissions: row.permissions,
        derived: {
          observation,
          piece,
          witness: owner.call === row.call && owner.session === row.session ? null : row.session,
          rivals: share.candidates.filter(({ session }) => session !== owner.session),
          gitOperation: share.gitOperation,
        },
      });
    }
  });
  for (const { id, piece, session } of derived) {
    if (kept.has(`${piece} ${session}`)) continue;
    keepHeirs(ledger, id, []);
    ledger.run('DELETE FROM receipts WHERE id = ?', id);
    touchRoot(ledger, session);
  }
  const observed = [row.before_content, row.after_content];
  return derived
    .flatMap((each) => [each.before_content, each.after_content])
    .filter((id) => !observed.includes(id));
}
