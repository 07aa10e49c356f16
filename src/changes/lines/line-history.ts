/** The record as blame reads it: each path's receipts, and the other places from which a receipt's lines may have come. */
import { type PastWrite, pastWrites, revertById } from '../../ledger/contents/revert-copies';
import type { Ledger } from '../../ledger/database/ledger';
import { callChangesFinder, changesDuring } from '../../ledger/query/changes-around';
import { receiptsAt, rootOfReceipt } from '../../ledger/query/receipts';
import type { Receipt } from '../../model/receipt';
import { removalBehind } from '../trails';

/** The moment in a path's history after its first `count` receipts. */
export interface Moment {
  path: string;
  count: number;
}

/** Contents that a file lost. */
export interface Loss {
  /** The hashes of what the file held, and of what it was left with. Null stands for no file. */
  held: string;
  left: string | null;
  /** When the file held that. Undefined if the lines that it lost are known to have no recorded author. */
  moment(): Moment | undefined;
}

export class LineHistory {
  private readonly receipts = new Map<string, Receipt[]>();
  private readonly roots = new Map<string, number | null>();
  private revertWrites: Map<string, PastWrite[]> | undefined;
  private readonly changesOfCall: ReturnType<typeof callChangesFinder>;

  constructor(private readonly ledger: Ledger) {
    this.changesOfCall = callChangesFinder(ledger);
  }

  /** Oldest first. */
  receiptsAt(path: string): Receipt[] {
    const receipts = this.receipts.get(path) ?? receiptsAt(this.ledger, path);
    this.receipts.set(path, receipts);
    return receipts;
  }

  /** Null for an unattributed change. */
  rootOf({ id, origin }: Receipt): number | null {
    if (!origin) return null;
    if (!this.roots.has(origin.id)) this.roots.set(origin.id, rootOfReceipt(this.ledger, id));
    return this.roots.get(origin.id) ?? null;
  }

  /** The roots whose reverts have written the receipt's file since. */
  revertedSince({ path, time }: Receipt): number[] {
    this.revertWrites ??= Map.groupBy(pastWrites(this.ledger, 0), (write) => write.path);
    return (this.revertWrites.get(path) ?? [])
      .filter((write) => write.time >= Date.parse(time))
      .flatMap(({ revert }) => revertById(this.ledger, revert)?.root ?? []);
  }

  /** The other half of a rename, and the moment before it. */
  sourceOf(rename: Receipt): (Moment & { removal: Receipt }) | undefined {
    const receipts = rename.movedFrom === null ? [] : this.receiptsAt(rename.movedFrom);
    const removal = removalBehind(rename, receipts);
    return removal && { removal, path: removal.path, count: receipts.indexOf(removal) };
  }

  /** What the other files lost during the receipt's call. */
  lossesBeside({ call, path, movedFrom }: Receipt): Loss[] {
    if (call === null) return [];
    const own = this.changesOfCall(call).flatMap(({ before, after, ...change }): Loss[] =>
      before === null || change.path === path || change.path === movedFrom
        ? []
        : [{ held: before, left: after, moment: () => this.momentOf(change.path, change.receipt, 0) }],
    );
    // The call may also have moved what somebody wrote while it ran. Its own two looks at the disk do not show that.
    const others = changesDuring(this.ledger, call).flatMap(({ before, after, found, ...change }): Loss[] => {
      const left = found === undefined ? before : found;
      return after === null || after === left || change.path === path
        ? []
        : [{ held: after, left, moment: () => this.momentOf(change.path, change.receipt, 1) }];
    });
    return [...own, ...others];
  }

  private momentOf(path: string, receipt: number | null, offset: number): Moment | undefined {
    const index = this.receiptsAt(path).findIndex(({ id }) => id === receipt);
    return index < 0 ? undefined : { path, count: index + offset };
  }
}
