/** What other files lost during a receipt's call. Its lines may have been moved from there. */
import type { Ledger } from '../../ledger/database/ledger';
import { callChangesFinder, changesDuring } from '../../ledger/query/changes-around';
import type { Receipt, SideName } from '../../model/receipt';

/** Contents that a file lost. */
export interface Loss {
  path: string;
  /** The hashes of what the file held, and of what it was left with. Null stands for no file. */
  held: string;
  left: string | null;
  /** The receipt whose `side` is what the file held. Null for a person's save. */
  receipt: number | null;
  side: SideName;
}

export function callLossFinder(ledger: Ledger): (receipt: Receipt) => Loss[] {
  const changesOfCall = callChangesFinder(ledger);
  return ({ call, path, movedFrom }) => {
    if (call === null) return [];
    const own = changesOfCall(call).flatMap(({ before, after, ...change }): Loss[] =>
      before === null || change.path === path || change.path === movedFrom
        ? []
        : [{ ...change, held: before, left: after, side: 'before' }],
    );
    // The call may also have moved what somebody wrote while it ran. Its own two looks at the disk do not show that.
    const others = changesDuring(ledger, call).flatMap(({ before, after, found, ...change }): Loss[] => {
      const left = found === undefined ? before : found;
      return after === null || after === left || change.path === path
        ? []
        : [{ ...change, held: after, left, side: 'after' }];
    });
    return [...own, ...others];
  };
}
