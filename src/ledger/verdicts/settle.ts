/**
 * Gives receipts the attribution that follows from the person's verdicts. The result depends only on the verdicts and
 * on what was recorded, so this can run again after any new fact, and after a verdict is taken back.
 */
import { styleOf } from '../../model/paths';
import type { Attribution } from '../../model/receipt';
import { queueForSearch } from '../search/queue';

/** What the ledger has in common with one that is being rebuilt. */
interface Statements {
  all<Row>(sql: string, ...parameters: unknown[]): Row[];
  run(sql: string, ...parameters: unknown[]): number;
}

export interface JudgedSpan {
  path: string;
  since: number;
  until: number;
}

interface Doubtful {
  id: number;
  recorded: Attribution;
  isDisowned: number;
}

/** Consecutive changes of a file share a moment, and that alone is no overlap. */
const overlapping = (a: string, b: string): string =>
  `${a}.path = ${b}.path AND ${a}.time >= ${b}.since
   AND (${a}.since < ${b}.time AND ${b}.since < ${a}.time OR ${a}.since = ${b}.since AND ${a}.time = ${b}.time)`;

const recordedOf = (receipt: string): string =>
  `coalesce(${receipt}.recorded_attribution, ${receipt}.attribution)`;

const isRecordedOwnChange = (receipt: string): string =>
  `${receipt}.git_operation IS NULL AND ${receipt}.inherited_from IS NULL`;

/** Does nothing, at the cost of one look-up, where no verdict bears on the span. */
export function settleIfJudged(ledger: Statements, span: JudgedSpan): void {
  const verdicts = 'SELECT 1 FROM disownments WHERE path = @path AND time >= @since AND since <= @until';
  if (ledger.all(verdicts, span).length > 0) settle(ledger, span);
}

/** Settles every change that has a verdict, or shows the effect of one that may be lost. */
export function settleAll(ledger: Statements): void {
  const spans = ledger.all<JudgedSpan>(
    `SELECT path, since, time AS until FROM disownments
     UNION SELECT path, since, time FROM receipts WHERE recorded_attribution NOTNULL`,
  );
  for (const span of spans) settle(ledger, span);
}

export function settle(ledger: Statements, span: JudgedSpan): void {
  const receipts = ledger.all<Doubtful>(
    `SELECT id, ${recordedOf('r')} AS recorded, EXISTS (
       SELECT 1 FROM disownments verdict WHERE verdict.session_id = r.session_id AND ${overlapping('verdict', 'r')}
     ) AS isDisowned
     FROM receipts r WHERE path = @path AND time >= @since AND since <= @until
       AND ${isRecordedOwnChange('r')} AND ${recordedOf('r')} IN ('observed', 'shared') ORDER BY id`,
    span,
  );
  // Each pass reads what the one before it has left in all the receipts.
  for (const { id, recorded, isDisowned } of receipts) {
    setAttribution(ledger, id, isDisowned ? null : recorded, recorded);
    if (!isDisowned) keepHeirs(ledger, id, []);
  }
  for (const { id } of receipts) clearRivals(ledger, id);
  for (const { id, recorded, isDisowned } of receipts) {
    if (recorded !== 'shared') continue;
    if (isDisowned) passOn(ledger, id);
    else if (hasOnlyClearedRivals(ledger, id)) setAttribution(ledger, id, 'observed', recorded);
  }
}

function setAttribution(
  ledger: Statements,
  id: number,
  attribution: Attribution | null,
  recorded: Attribution,
): void {
  ledger.run(
    `UPDATE receipts SET attribution = @attribution, recorded_attribution = nullif(@recorded, @attribution),
       passed_on = 0 WHERE id = @id`,
    { id, attribution, recorded },
  );
  reviseRootOf(ledger, id);
}

function reviseRootOf(ledger: Statements, receipt: number): void {
  ledger.run(
    `UPDATE roots SET revision = revision + 1
     WHERE id = (SELECT root_id FROM receipts JOIN sessions ON sessions.id = session_id WHERE receipts.id = ?)`,
    receipt,
  );
}

/** A rival is cleared once it has disowned all that it shared during the change. One without a session stays as it is. */
function clearRivals(ledger: Statements, id: number): void {
  ledger.run(
    `UPDATE rivals SET cleared =
       EXISTS (SELECT 1 FROM disownments verdict
         WHERE verdict.session_id = rivals.session_id AND ${overlapping('verdict', 'r')})
       AND NOT EXISTS (SELECT 1 FROM receipts theirs
         WHERE theirs.session_id = rivals.session_id AND ${overlapping('theirs', 'r')} AND ${isRecordedOwnChange('theirs')}
           AND theirs.attribution NOTNULL AND ${recordedOf('theirs')} = 'shared')
     FROM receipts r WHERE r.id = @id AND receipt_id = @id AND rivals.session_id NOTNULL`,
    { id },
  );
}

const hasOnlyClearedRivals = (ledger: Statements, id: number): boolean =>
  ledger.all('SELECT 1 FROM rivals WHERE receipt_id = ? GROUP BY receipt_id HAVING min(cleared)', id).length >
  0;

/**
 * Leaves a disowned change to its remaining rivals. One whose call did not see the change has no receipt of it, and
 * inherits a copy. If nobody is left, one receipt stays in sight as an unattributed change.
 */
function passOn(ledger: Statements, id: number): void {
  const heirs = ledger.all<{ session: number; turn: number | null }>(
    `SELECT rivals.session_id AS session, min(rivals.turn_id) AS turn
     FROM rivals JOIN receipts r ON r.id = receipt_id JOIN sessions s ON s.id = rivals.session_id
     WHERE receipt_id = ? AND NOT cleared AND s.deleted_at IS NULL AND NOT EXISTS (
       SELECT 1 FROM receipts theirs WHERE theirs.session_id = s.id AND ${overlapping('theirs', 'r')}
         AND theirs.attribution NOTNULL AND theirs.git_operation IS NULL AND theirs.inherited_from IS NOT r.id)
     GROUP BY rivals.session_id`,
    id,
  );
  keepHeirs(
    ledger,
    id,
    heirs.map(({ session }) => session),
  );
  for (const heir of heirs) inherit(ledger, { id, ...heir });
  ledger.run(
    `UPDATE receipts AS r SET passed_on =
       EXISTS (SELECT 1 FROM rivals WHERE receipt_id = r.id AND NOT cleared AND session_id NOTNULL)
       OR EXISTS (SELECT 1 FROM receipts other WHERE other.session_id <> r.session_id AND ${overlapping('other', 'r')}
         AND ${isRecordedOwnChange('other')} AND ${recordedOf('other')} = 'shared'
         AND (other.attribution NOTNULL OR other.id < r.id))
     WHERE id = ?`,
    id,
  );
}

/** Removes the copies of a receipt, except those of these sessions. */
export function keepHeirs(ledger: Statements, id: number, sessions: readonly number[]): void {
  const others = ledger.all<{ id: number }>(
    'SELECT id FROM receipts WHERE inherited_from = ? AND session_id NOT IN (SELECT value FROM json_each(?))',
    id,
    JSON.stringify(sessions),
  );
  for (const copy of others) {
    reviseRootOf(ledger, copy.id);
    ledger.run('DELETE FROM rivals WHERE receipt_id = ?', copy.id);
    ledger.run('DELETE FROM receipts WHERE id = ?', copy.id);
  }
}

const COPIED = `path, operation, moved_from, arrived, restored, permissions, since, time,
  before_state, before_content, before_mode, after_state, after_content, after_mode`;

/** The copy keeps its id when it is made again, so that its marks and open diffs stay valid. */
function inherit(ledger: Statements, heir: { id: number; session: number; turn: number | null }): void {
  const otherRivals = 'FROM rivals WHERE receipt_id = @id AND NOT cleared AND session_id IS NOT @session';
  const copies = ledger.all<{ id: number; path: string }>(
    `INSERT INTO receipts (inherited_from, session_id, turn_id, witness_id, attribution, ${COPIED})
     SELECT id, @session, @turn, coalesce(witness_id, session_id),
       iif(EXISTS (SELECT 1 ${otherRivals}), 'shared', 'observed'), ${COPIED} FROM receipts WHERE id = @id
     ON CONFLICT (inherited_from, session_id) WHERE inherited_from IS NOT NULL DO UPDATE SET
       (attribution, ${COPIED}) = (excluded.attribution, ${COPIED.replace(/\w+/g, 'excluded.$&')})
     RETURNING id, path`,
    heir,
  );
  for (const { id: copy, path } of copies) {
    ledger.run('DELETE FROM rivals WHERE receipt_id = ?', copy);
    ledger.run(
      `INSERT INTO rivals (receipt_id, session_id, turn_id) SELECT @copy, session_id, turn_id ${otherRivals}`,
      { ...heir, copy },
    );
    ledger.run(
      'INSERT OR IGNORE INTO places (session_id, folder) VALUES (?, ?)',
      heir.session,
      styleOf(path).dirname(path),
    );
    reviseRootOf(ledger, copy);
    queueForSearch(ledger, heir.session);
  }
}
