/** The renames that were recorded, whoever made them: a session, git during a call, or the person in the editor. */
import type { Ledger } from '../database/ledger';

export interface Move {
  from: string;
  to: string;
  time: number;
}

/** Oldest first. A person's rename has an observation and no receipt, and a producer's the other way round. */
export function movesSince(ledger: Ledger, time: number): Move[] {
  const movesIn = (table: string): string =>
    `SELECT moved_from AS "from", path AS "to", time FROM ${table} WHERE moved_from NOT NULL AND time >= @time`;
  return ledger.all<Move>(`${movesIn('observations')} UNION ${movesIn('receipts')} ORDER BY time`, { time });
}

/** When the span of time began in which a receipt's change was made. */
export const startOfReceipt = (ledger: Ledger, receipt: number): number =>
  ledger.number('SELECT since FROM receipts WHERE id = ?', receipt);
