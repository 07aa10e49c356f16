/** What blame keeps of a change once its contents have expired. */
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { Refusal } from '../../model/refusal';
import type { Ledger } from '../database/ledger';

/** Lines that one receipt changed last, and whose words one receipt, or nobody, wrote. */
export interface KeptLines {
  receipt: number;
  author: number | null;
  prints: Buffer;
  /** The file's path, if it no longer has the receipt's name. */
  movedTo: string | null;
}

/** A receipt that has gone since the lines were found is left out. */
export function keepLines(ledger: Ledger, kept: readonly KeptLines[]): void {
  for (const { receipt, author, prints, movedTo } of kept)
    ledger.run(
      `INSERT INTO kept_lines (receipt_id, author_id, prints, moved_to)
       SELECT id, (SELECT id FROM receipts WHERE id = @author AND after_state <> 'deleted'), @prints, @movedTo
       FROM receipts WHERE id = @receipt AND after_state = 'bytes'`,
      { receipt, author, prints: deflateRawSync(prints), movedTo },
    );
}

const PATHS = '(SELECT value FROM json_each(@paths))';
const AT_PATHS = `SELECT kept_lines.id FROM receipts JOIN kept_lines ON receipt_id = receipts.id WHERE path IN ${PATHS}
  UNION ALL SELECT id FROM kept_lines WHERE moved_to NOTNULL AND moved_to IN ${PATHS}`;

export const hasKeptLinesAt = (ledger: Ledger, paths: readonly string[]): boolean =>
  ledger.number(`SELECT EXISTS (${AT_PATHS})`, { paths: JSON.stringify(paths) }) === 1;

/** Oldest first. */
export function keptLinesAt(ledger: Ledger, paths: readonly string[]): KeptLines[] {
  return ledger
    .all<KeptLines>(
      `SELECT receipt_id AS receipt, author_id AS author, prints, moved_to AS movedTo
       FROM kept_lines JOIN receipts ON receipt_id = receipts.id
       WHERE kept_lines.id IN (${AT_PATHS}) ORDER BY time, receipt_id, kept_lines.id`,
      { paths: JSON.stringify(paths) },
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
