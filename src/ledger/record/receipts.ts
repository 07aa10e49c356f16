/** Writing receipts, whoever reported the change. */
import { styleOf } from '../../model/paths';
import type { Attribution, Operation } from '../../model/receipt';
import type { StoredSides } from '../contents/stored-sides';
import type { Ledger } from '../database/ledger';
import { touchRoot } from '../database/session-rows';
import { queueForSearch } from '../search/queue';
import { openEpoch } from './lineage';
import { addPlace } from './session-facts';
import type { Actor } from './sightings';

export interface NewReceipt extends StoredSides {
  session: number | null;
  attribution: Attribution | null;
  turn: number | null;
  call: number | null;
  event: number;
  path: string;
  operation: Operation;
  movedFrom: string | null;
  since: number;
  time: number;
  imported?: boolean;
  arrived?: boolean;
  restored?: boolean;
  permissions?: number | null;
  report?: 'file' | 'call';
  derived?: {
    observation: number;
    piece: number;
    witness: number | null;
    gitOperation: string | null;
    /** The others who may have made a `shared` change. */
    rivals: readonly Actor[];
  };
}

const INSERT = `INSERT INTO receipts (
       session_id, attribution, turn_id, call_id, event_id, report,
       observation_id, piece, witness_id, git_operation,
       path, operation, moved_from, imported, arrived, restored, permissions, since, time,
       before_state, before_content, before_mode, after_state, after_content, after_mode)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`;

const UPSERT = `${INSERT}
     ON CONFLICT (observation_id, piece, session_id) WHERE observation_id IS NOT NULL DO UPDATE SET
       (turn_id, call_id, witness_id, moved_from, git_operation, restored,
        attribution, operation, arrived, since, time, before_state, before_content, before_mode, after_state, after_content, after_mode) =
       (excluded.turn_id, excluded.call_id, excluded.witness_id, excluded.moved_from, excluded.git_operation, excluded.restored,
        excluded.attribution, excluded.operation, excluded.arrived, excluded.since, excluded.time, excluded.before_state, excluded.before_content,
        excluded.before_mode, excluded.after_state, excluded.after_content, excluded.after_mode),
       recorded_attribution = NULL, passed_on = 0`;

/** A derived receipt keeps its id when it is derived again, so that open diffs stay valid. */
export function writeReceipt(ledger: Ledger, receipt: NewReceipt): void {
  const { session, attribution, path, before, after, derived } = receipt;
  // prettier-ignore
  ledger.run(
    derived ? UPSERT : INSERT,
    session, attribution, receipt.turn, receipt.call, receipt.event, receipt.report ?? null,
    derived?.observation ?? null, derived?.piece ?? null, derived?.witness ?? null, derived?.gitOperation ?? null,
    path, receipt.operation, receipt.movedFrom, Number(receipt.imported ?? false),
    Number(receipt.arrived ?? false), Number(receipt.restored ?? false), receipt.permissions ?? null, receipt.since, receipt.time,
    before.state, before.content, before.mode, after.state, after.content, after.mode,
  );
  if (session === null || attribution === null) return;
  if (derived) writeRivals(ledger, session, derived);
  touchRoot(ledger, session);
  queueForSearch(ledger, session);
  addPlace(ledger, session, styleOf(path).dirname(path));
  // A change that only another session saw is not known to be this session's, so it opens no epoch.
  if (!receipt.imported && !derived?.witness) openEpoch(ledger, session, receipt.since);
}

function writeRivals(ledger: Ledger, session: number, derived: NonNullable<NewReceipt['derived']>): void {
  const receipt = `(SELECT id FROM receipts
    WHERE observation_id = @observation AND piece = @piece AND session_id = @session)`;
  const key = { observation: derived.observation, piece: derived.piece, session };
  ledger.run(`DELETE FROM rivals WHERE receipt_id = ${receipt}`, key);
  const distinct = new Map(derived.rivals.map((rival) => [`${rival.session} ${rival.turn}`, rival]));
  for (const { session: rival, turn } of distinct.values()) {
    ledger.run(`INSERT INTO rivals (receipt_id, session_id, turn_id) VALUES (${receipt}, @rival, @turn)`, {
      ...key,
      rival,
      turn,
    });
  }
}
