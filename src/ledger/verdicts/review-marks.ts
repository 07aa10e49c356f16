import type { LineRanges } from '../../model/receipt';
import type { Ledger } from '../database/ledger';
import { touchRoot } from '../database/session-rows';

/** Replaces each receipt's mark. Null covers all of its lines. */
export function setMarks(ledger: Ledger, root: number, marks: ReadonlyMap<number, LineRanges | null>): void {
  for (const [receipt, lines] of marks) {
    ledger.run(
      'INSERT OR REPLACE INTO reviews (receipt_id, lines) VALUES (?, ?)',
      receipt,
      lines && JSON.stringify(lines),
    );
  }
  touchRoot(ledger, root);
}

export function clearMarks(ledger: Ledger, root: number, receipts: readonly number[]): void {
  ledger.run(
    'DELETE FROM reviews WHERE receipt_id IN (SELECT value FROM json_each(?))',
    JSON.stringify(receipts),
  );
  touchRoot(ledger, root);
}
