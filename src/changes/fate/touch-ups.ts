/**
 * A line that the person's formatter lays out anew, or that the person moves, is no longer the session's own. But it is
 * not gone either. So where a diff has nothing else of a trail, such lines stand for its change.
 */
import { Authors } from '../lines/authors';
import { changedLinesOf, type OwnedDiff, pieceOfLine, pieceOfRemoval } from '../lines/owned-diff';
import { type Slot, slotsOf } from '../lines/strands';
import type { TrailLines } from './trail-lines';

/** Fills in the pieces of those lines. */
export function creditTouchUps(diff: OwnedDiff, own: TrailLines): void {
  if (own.among(changedLinesOf(diff)).length > 0) return;
  const authors = new Authors();
  let committed: Set<Slot> | undefined;
  let hasTouchUps = false;
  for (const change of changedLinesOf(diff)) {
    const earlier =
      change.kind === 'added' && !change.line.owner ? authors.beforeTouchUps(change.line) : undefined;
    // A line that `from` has already was committed before it was touched up.
    if (
      !earlier?.owner ||
      !own.receiptIn(earlier.owner) ||
      (committed ??= slotsOf(diff.from.version)).has(earlier.slot)
    )
      continue;
    change.piece = pieceOfLine(earlier);
    hasTouchUps = true;
  }
  for (const change of hasTouchUps ? changedLinesOf(diff) : []) {
    const removal = change.kind === 'removed' && !change.piece ? change.line.slot.removals.at(-1) : undefined;
    if (removal && !removal.putBackBy && own.receiptIn(removal.edit)) change.piece = pieceOfRemoval(removal);
  }
}
