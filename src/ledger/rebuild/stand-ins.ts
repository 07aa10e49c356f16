/**
 * Puts a stand-in in the place of a lost row, so that the rows which hang on it are kept. It has what the indexes still
 * knew. For the rest it takes the value that claims least.
 */
import type { UnknownReason } from '../../model/file-state';
import { LOST_TYPE } from '../../protocol/event-lineage';
import type { Remains } from './carry-over';
import type { NewLedger, Row } from './new-ledger';

/** The state of a side whose contents went with the damage. */
export const LOST_SIDE: UnknownReason = 'damaged';

interface Rule {
  /** Whether a row that is known only from a reference to its id gets a stand-in too. */
  isMadeFromId?: true;
  /** Values for the columns that `known` may lack. */
  fill(remains: Remains, ledger: NewLedger, now: number): Row;
}

/** In an order in which each table's stand-ins can rely on those before. A table without a rule gets none. */
export const STAND_INS: Record<string, Rule> = {
  sessions: { isMadeFromId: true, fill: fillSession },
  roots: { isMadeFromId: true, fill: fillRoot },
  events: {
    isMadeFromId: true,
    fill: ({ known }, ledger, now) => ({
      native_id: `lost-${String(known.id)}`,
      source_id: 0,
      type: LOST_TYPE,
      time: now,
      ...ledger.row('SELECT session_id, turn_id, call_id, time FROM receipts WHERE event_id = ?', known.id),
    }),
  },
  sources: {
    isMadeFromId: true,
    fill: ({ known }) => ({ uri: `urn:agent-lineage:lost:${String(known.id)}` }),
  },
  turns: {
    fill: ({ known }, ledger, now) => ({
      started_at:
        ledger.row(
          'SELECT min(time) AS time FROM events WHERE session_id = ? AND turn_id = ?',
          known.session_id,
          known.id,
        ).time ?? now,
    }),
  },
  disownments: { fill: () => ({}) },
  receipts: { fill: fillReceipt },
  rivals: { fill: () => ({}) },
  reverts: { fill: (_remains, _ledger, now) => ({ time: now }) },
  places: {
    fill: ({ known }, ledger) => ({
      worked_in: ledger.row(
        'SELECT count(*) AS count FROM sessions WHERE id = ? AND cwd = ?',
        known.session_id,
        known.folder,
      ).count,
    }),
  },
  uploads: { fill: () => ({}) },
};

function fillSession({ known }: Remains, ledger: NewLedger, now: number): Row {
  const { id, spawner_id: spawner, native_agent: agent = '' } = known;
  const root =
    known.root_id ??
    ledger.row('SELECT root_id FROM sessions WHERE spawner_id = ? AND root_id <> id', id).root_id ??
    id;
  const isInLineage = root !== id;
  const identity = { public_id: `lost-${String(id)}`, root_id: root, creation: 'seen' };
  const edge = isInLineage || spawner ? (agent === '' ? 'session_spawn' : 'task_spawn') : null;
  const placed = { ...identity, edge, spawner_id: isInLineage ? root : null };
  // Only a deleted session has no id of its agent's.
  if (known.native_session === null) return { ...placed, deleted_at: now };
  const { first, last } = ledger.row(
    'SELECT min(time) AS first, max(time) AS last FROM events WHERE session_id = ?',
    id,
  );
  const { mode } = ledger.row('SELECT mode FROM roots WHERE id = ?', id);
  return {
    ...placed,
    creation: isInLineage || mode === 'full' ? 'seen' : 'unseen',
    native_session: `lost-${String(id)}`,
    native_agent: '',
    source_id: ledger.row('SELECT source_id FROM events WHERE session_id = ?', id).source_id ?? 0,
    // As a title from a prompt, it gives way to any other.
    title: 'Recovered session',
    title_source: 'prompt',
    titled_at: now,
    cwd: ledger.row(
      'SELECT folder FROM places WHERE session_id = ? AND worked_in ORDER BY length(folder)',
      id,
    ).folder,
    state: 'idle',
    started_at: first ?? now,
    last_activity: last ?? now,
  };
}

/** It is pinned because it may have been, and retention would erase it otherwise. */
function fillRoot({ known }: Remains, ledger: NewLedger, now: number): Row {
  const { creation, last_activity } = ledger.row(
    'SELECT creation, last_activity FROM sessions WHERE id = ?',
    known.id,
  );
  const { since = null } = ledger.row(
    'SELECT min(since) AS since FROM receipts WHERE session_id = ? AND attribution NOTNULL AND NOT imported AND witness_id IS NULL',
    known.id,
  );
  const mode = creation !== 'unseen' ? 'full' : since === null ? 'legacy' : 'partial';
  // The revision only has to differ from any that a running window has cached.
  return {
    mode,
    epoch_start: mode === 'partial' ? since : null,
    pinned: 1,
    last_activity: last_activity ?? now,
    recorded_at: now,
    revision: now,
  };
}

const hasVerdict = ({ session_id, path, time }: Row, ledger: NewLedger): boolean =>
  ledger.all(
    'SELECT 1 FROM disownments WHERE session_id = ? AND path = ? AND ? BETWEEN since AND time',
    session_id,
    path,
    time,
  ).length > 0;

/** Unless its observation says that it was exact, the change is `shared`, so that a revert asks before taking it. */
function fillReceipt({ known, indexes }: Remains, ledger: NewLedger): Row {
  const seen = ledger.row('SELECT * FROM observations WHERE id = ?', known.observation_id);
  const event = ledger.row('SELECT turn_id, call_id FROM events WHERE id = ?', known.event_id);
  const stateOf = (side: string): Row[string] => {
    if (known[`${side}_content`]) return 'bytes';
    const observed = seen[`${side}_state`];
    return observed === undefined || observed === 'bytes' ? LOST_SIDE : observed;
  };
  const [before, after] = [stateOf('before'), stateOf('after')];
  // A disowned change comes back as doubtful, so that its verdict applies again and can be taken back.
  const isNobodys = !known.session_id || (indexes.has('receipts_unattributed') && !hasVerdict(known, ledger));
  return {
    ...(!known.witness_id && event),
    ...seen,
    attribution: isNobodys ? null : seen.claim === 'exact' && !known.witness_id ? 'exact' : 'shared',
    operation: before === 'absent' ? 'create' : after === 'absent' ? 'remove' : 'update',
    since: seen.since ?? known.time,
    before_state: before,
    before_content: null,
    after_state: after,
    after_content: null,
  };
}
