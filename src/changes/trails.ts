/** Sorts receipts into one trail for each file, following the file through its renames. */
import type { Attribution, Receipt } from '../model/receipt';

/** One path's receipts, oldest first. */
export interface Trail {
  first: Receipt;
  last: Receipt;
  receipts: Receipt[];
}

const WEAKEST_FIRST: Attribution[] = ['shared', 'observed', 'exact'];

export const weakestAttribution = (receipts: readonly Receipt[]): Attribution | null =>
  WEAKEST_FIRST.find((each) => receipts.some(({ attribution }) => attribution === each)) ?? null;

function trailsByPath(receipts: readonly Receipt[]): Map<string, Trail> {
  const trails = new Map<string, Trail>();
  for (const receipt of receipts) {
    const trail = trails.get(receipt.path) ?? { first: receipt, last: receipt, receipts: [] };
    trail.last = receipt;
    trail.receipts.push(receipt);
    trails.set(receipt.path, trail);
  }
  return trails;
}

/** A file under its last name, with the receipts of the paths it was moved from. */
export interface FileTrail extends Trail {
  path: string;
  previousPath: string | null;
}

export function fileTrails(receipts: readonly Receipt[]): FileTrail[] {
  const trails = trailsByPath(receipts);
  const files = new Map<string, FileTrail>(
    [...trails].map(([path, trail]) => [path, { ...trail, path, previousPath: null }]),
  );
  for (const file of files.values()) {
    if (file.last.after.kind === 'absent') continue;
    for (let from = file.first.movedFrom; from !== null && file.first.before.kind === 'absent';) {
      const earlier = files.get(from);
      // If the earlier path holds a file again, it keeps a trail of its own.
      if (earlier?.last.after.kind !== 'absent') break;
      files.delete(from);
      file.first = earlier.first;
      file.receipts = [...earlier.receipts, ...file.receipts];
      file.previousPath = earlier.first.before.kind === 'absent' ? null : from;
      from = earlier.first.movedFrom;
    }
  }
  return [...files.values()];
}

/** The trails without git operations, in path order. A file's imported and live receipts make separate trails. */
export function ownTrails(receipts: readonly Receipt[]): FileTrail[] {
  const own = receipts.filter((receipt) => receipt.gitOperation === null);
  return [true, false]
    .flatMap((imported) => fileTrails(own.filter((receipt) => receipt.imported === imported)))
    .sort(byPath);
}

export const byPath = (a: FileTrail, b: FileTrail): number =>
  a.path < b.path ? -1 : a.path > b.path ? 1 : 0;
