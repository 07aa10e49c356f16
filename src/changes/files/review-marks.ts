/** Which receipts a tick in a "reviewed" checkbox covers. */
import { Ledger } from '../../ledger/database/ledger';
import { setReviewed } from '../../ledger/verdicts/review-marks';
import type { ChangedFile } from '../../model/changed-file';
import { isInside } from '../../model/paths';
import type { Scope, Selection } from '../../model/scope';
import { receiptsIn, rootOf } from '../scope';
import { selectedTrails } from '../selection';
import { type FileTrail, ownTrails } from '../trails';

export type SeenFile = Pick<ChangedFile, 'path' | 'imported' | 'newestReceipt'>;

/** Marks the files as they were listed. A change that arrived since stays unreviewed. */
export function markSeenFiles(
  ledger: Ledger,
  scope: Scope,
  files: readonly SeenFile[],
  reviewed: boolean,
): void {
  const newest = new Map(files.map((file) => [`${String(file.imported)} ${file.path}`, file.newestReceipt]));
  const seen = ownTrails(receiptsIn(ledger, scope)).flatMap(({ path, first, receipts }) =>
    receipts.filter(({ id }) => id <= (newest.get(`${String(first.imported)} ${path}`) ?? 0)),
  );
  setReviewed(
    ledger,
    rootOf(ledger, scope.session),
    seen.map(({ id }) => id),
    reviewed,
  );
}

export function markSelection(ledger: Ledger, selection: Selection, reviewed: boolean): void {
  const paths = selection.paths?.flat();
  // Selecting a folder also selects files that were moved out of it. They are not listed there, so they get no mark.
  const isListed = ({ path }: FileTrail): boolean => paths?.some((chosen) => isInside(path, chosen)) ?? true;
  const ids = selectedTrails(ledger, selection)
    .filter(isListed)
    .flatMap(({ receipts }) => receipts.map(({ id }) => id));
  setReviewed(ledger, rootOf(ledger, selection.session), ids, reviewed);
}
