import type { Ledger } from '../database/ledger';
import { touchRoot } from '../database/session-rows';

/** The folders that the lineage's sessions named as theirs, the root's first. */
export function workingFolders(ledger: Ledger, root: number): string[] {
  return ledger.column<string>(
    `SELECT folder FROM sessions JOIN places ON session_id = id WHERE root_id = ? AND worked_in
     GROUP BY folder ORDER BY min(id <> root_id), length(folder), folder`,
    root,
  );
}

/** Null for an unattributed change. */
export function rootOfReceipt(ledger: Ledger, receipt: number): number | null {
  const [root] = ledger.column<number>(
    `SELECT root_id FROM receipts JOIN sessions ON sessions.id = session_id
     WHERE receipts.id = ? AND attribution NOTNULL`,
    receipt,
  );
  return root ?? null;
}

export function promptOfTurn(ledger: Ledger, turn: number | null): string | null {
  return ledger.column<string | null>('SELECT prompt FROM turns WHERE id = ?', turn)[0] ?? null;
}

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
