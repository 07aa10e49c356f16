import { readCurrentState } from '../../capture/current-state';
import { diskFileFinder } from '../../capture/folders/disk-file';
import type { Ledger } from '../../ledger/database/ledger';
import { latestReceiptAt } from '../../ledger/query/receipts';
import type { Side } from '../../model/file-state';
import type { Receipt } from '../../model/receipt';
import { isKnownToDiffer, sideOf } from '../../model/side';
import { RecentCache } from '../recent-cache';

/**
 * Tells whether a file has changed since a receipt. The disk is read only if our own hook read that path for the
 * receipt. Otherwise the answer comes from the path's latest receipt.
 */
export class ChangedSince {
  private readonly sidesOnDisk = new RecentCache<Side>(50_000);

  constructor(private readonly ledger: Ledger) {}

  test(): (last: Receipt) => boolean {
    const statFile = diskFileFinder();
    return ({ id, path, after, witnessed, imported }) => {
      if (imported) return false;
      if (!witnessed || after.kind === 'unknown') {
        const latest = latestReceiptAt(this.ledger, path);
        const isUnchanged =
          latest &&
          after.kind !== 'unknown' &&
          latest.after.kind !== 'unknown' &&
          !isKnownToDiffer(after, latest.after);
        return latest !== undefined && latest.id !== id && !isUnchanged;
      }
      const file = statFile(path);
      if (!file || after.kind === 'absent') return (file === undefined) !== (after.kind === 'absent');
      if (file.size !== after.size) return true;
      return isKnownToDiffer(
        after,
        this.sidesOnDisk.get(JSON.stringify([path, file]), () => sideOnDisk(path, file.size)),
      );
    };
  }
}

function sideOnDisk(path: string, size: number): Side {
  try {
    return sideOf(readCurrentState(path, size));
  } catch {
    return { kind: 'unknown', reason: 'unreadable' };
  }
}
