/**
 * A line that the person's formatter lays out anew, or that the person moves, is no longer the session's own. But its
 * words are, and nobody has read them yet. So such lines go with the session's change in its fate and its pending diff.
 */
import { Authors } from '../lines/authors';
import { type OwnedDiff, pieceOfLine, pieceOfRemoval } from '../lines/owned-diff';
import { type Slot, slotsOf } from '../lines/strands';
import type { TrailLines } from './trail-lines';

/** Fills in the pieces of those lines, and of the lines that the session had replaced by them. */
export function creditTouchUps({ from, hunks }: OwnedDiff, own: TrailLines): void {
  const authors = new Authors();
  let committed: Set<Slot> | undefined;
  for (const { lines } of hunks) {
    let hasTouchUps = false;
    for (const change of lines.filter(({ kind, line }) => kind === 'added' && !line.owner)) {
      const earlier = authors.beforeTouchUps(change.line);
      if (!earlier?.owner || !own.receiptIn(earlier.owner)) continue;
      // A line that `from` has already was committed before it was touched up.
      if ((committed ??= slotsOf(from.version)).has(earlier.slot)) continue;
      change.piece = pieceOfLine(earlier);
      hasTouchUps = true;
    }
    for (const change of hasTouchUps ? lines.filter(({ kind, piece }) => kind === 'removed' && !piece) : []) {
      const removal = change.line.slot.removals.at(-1);
      if (removal && !removal.putBackBy && own.receiptIn(removal.edit))
        change.piece = pieceOfRemoval(removal);
    }
  }
}
