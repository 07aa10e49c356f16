/** What blame keeps of a change once its contents have expired. */
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { Refusal } from '../../model/refusal';
import type { Ledger } from '../database/ledger';

/** Lines that one receipt changed last, and whose words one receipt, or nobody, wrote. */
export interface KeptLines {
  receipt: number;
  author: number | null;
  prints: Buffer;
}

/** A receipt that has gone since the lines were found is left out. */
export function keepLines(ledger: Ledger, kept: readonly KeptLines[]): void {
  for (const { receipt, author, prints } of kept)
    ledger.run(
      `INSERT INTO kept_lines (receipt_id, author_id, prints)
       SELECT id, (SELECT id FROM receipts WHERE id = @author AND after_state <> 'deleted'), @prints
       FROM receipts WHERE id = @receipt AND after_state = 'bytes'`,
      { receipt, author, prints: deflateRawSync(prints) },
    );
}

/** Oldest first. */
export function keptLinesAt(ledger: Ledger, paths: readonly string[]): KeptLines[] {
  return ledger
    .all<KeptLines>(
      `SELECT receipt_id AS receipt, author_id AS author, prints FROM receipts JOIN kept_lines ON receipt_id = receipts.id
       WHERE path IN (SELECT value FROM json_each(?)) ORDER BY time, receipt_id`,
      JSON.stringify(paths),
    )
    .map((row) => ({ ...row, prints: inflated(row.prints) }));
}

function inflated(prints: Buffer): Buffer {
  try {
    return inflateRawSync(prints);
  } catch {
    throw new Refusal("What was kept of this file's lines is damaged. Run agent-lineage doctor.");
  }
}

/** Returns whether the receipt had any. */
export const forgetKeptLines = (ledger: Ledger, receipt: number): boolean =>
  ledger.run('DELETE FROM kept_lines WHERE receipt_id = ?', receipt) > 0;
