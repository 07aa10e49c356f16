import type { Ledger } from '../database/ledger';
import { touchRoot } from '../database/session-rows';

export function setReviewed(
  ledger: Ledger,
  root: number,
  receipts: readonly number[],
  reviewed: boolean,
): void {
  ledger.run(
    reviewed
      ? 'INSERT OR IGNORE INTO reviews (receipt_id) SELECT value FROM json_each(?)'
      : 'DELETE FROM reviews WHERE receipt_id IN (SELECT value FROM json_each(?))',
    JSON.stringify(receipts),
  );
  touchRoot(ledger, root);
}
