import { readReplacement, writesAt } from '../ledger/contents/revert-copies';
import type { Ledger } from '../ledger/database/ledger';
import type { Receipt } from '../model/receipt';
import { formatTime } from '../model/time';
import type { RevertWrite } from './lines/own-lines';

/** What reverts have written to the receipts' file since the first of them. Oldest first. */
export function revertWritesSince(ledger: Ledger, receipts: readonly Receipt[]): RevertWrite[] {
  const paths = [...new Set(receipts.map(({ path }) => path))];
  return writesAt(ledger, paths, Date.parse(receipts[0]?.time ?? '')).map(({ revert, time, path }) => ({
    revert,
    time: formatTime(time),
    read: () => readReplacement(ledger, revert, path),
  }));
}
