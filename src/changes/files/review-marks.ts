import type { Context } from '../../ledger/database/store-context';
import { setReviewed } from '../../ledger/record/review-marks';
import type { ChangedFile } from '../../model/changed-file';
import { isInside } from '../../model/paths';
import { receiptsIn, rootOf, type Scope } from '../scope';
import { selectedTrails, type Selection } from '../selection';
import { type FileTrail, ownTrails } from './net';

export type SeenFile = Pick<ChangedFile, 'path' | 'imported' | 'newestReceipt'>;

export interface MarksApi {
  /** Marks the files as they were listed for this scope. A change that arrived since stays unreviewed. */
  markReviewed(scope: Scope, files: readonly SeenFile[], reviewed: boolean): void;
  /** Marks all that the selection holds now. */
  markAllReviewed(selection: Selection, reviewed: boolean): void;
}

export function marksApi({ ledger }: Context): MarksApi {
  return {
    markReviewed: (scope, files, reviewed) =>
      ledger.write(() => {
        const newest = new Map(
          files.map((file) => [`${String(file.imported)} ${file.path}`, file.newestReceipt]),
        );
        const seen = ownTrails(receiptsIn(ledger, scope)).flatMap(({ path, first, receipts }) =>
          receipts.filter(({ id }) => id <= (newest.get(`${String(first.imported)} ${path}`) ?? 0)),
        );
        setReviewed(
          ledger,
          rootOf(ledger, scope.session),
          seen.map(({ id }) => id),
          reviewed,
        );
      }),

    markAllReviewed: (selection, reviewed) =>
      ledger.write(() => {
        const paths = selection.paths?.flat();
        // A file that was moved out of a folder is selected with it, but is not listed there.
        const isListed = ({ path }: FileTrail): boolean =>
          paths?.some((chosen) => isInside(path, chosen)) ?? true;
        const ids = selectedTrails(ledger, selection)
          .filter(isListed)
          .flatMap(({ receipts }) => receipts.map(({ id }) => id));
        setReviewed(ledger, rootOf(ledger, selection.session), ids, reviewed);
      }),
  };
}
