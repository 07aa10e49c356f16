/**
 * A line that the person's formatter lays out anew, that the person moves, or whose ending somebody converts, is no
 * longer the session's own. But its words are, and nobody has read them yet. So such lines go with the session's change
 * in its fate and its pending diff.
 */
import { Authors } from '../lines/authors';
import { type ChangedLine, type OwnedDiff, pieceOfLine, pieceOfRemoval } from '../lines/owned-diff';
import { beforeEndingChanged, type Line, type Slot, slotsOf } from '../lines/strands';
import type { TrailLines } from './trail-lines';

/** Fills in the pieces of those lines, and of the lines that they stand in place of. */
export function creditTouchUps({ from, hunks }: OwnedDiff, own: TrailLines): void {
  const authors = new Authors();
  let committed: Set<Slot> | undefined;
  // A line that `from` has already was committed before it was touched up.
  const isOwn = ({ owner, slot }: Line): boolean =>
    owner !== undefined &&
    own.receiptIn(owner) !== undefined &&
    !(committed ??= slotsOf(from.version)).has(slot);

  for (const { lines } of hunks) {
    for (const change of lines) {
      const written = beforeEndingChanged(change.line);
      if (change.kind === 'added' && written !== change.line && isOwn(written) && !isOwn(change.line))
        change.piece = pieceOfLine(written);
    }
    const unowned = lines.filter(({ kind, line }) => kind === 'added' && !line.owner);
    const sources = new Map(unowned.map((change) => [change, authors.beforeTouchUps(change.line)]));
    // A formatter can join the session's line with others, or cut such a joint line anew. Those go with it.
    const joined = new Map<Slot, Line>();
    for (const change of [...unowned, ...unowned.toReversed()]) {
      const its = sources.get(change) ?? [];
      const written = its.find(isOwn) ?? its.map(({ slot }) => joined.get(slot)).find(Boolean);
      if (!written) continue;
      change.piece = pieceOfLine(written);
      for (const { slot } of its) joined.set(slot, written);
    }
    for (const change of joined.size > 0 ? lines : [])
      if (change.kind === 'removed') change.piece ??= pieceOfReplaced(change, joined, own);
  }
}

function pieceOfReplaced(
  { line: { slot } }: ChangedLine,
  joined: ReadonlyMap<Slot, Line>,
  own: TrailLines,
): ChangedLine['piece'] {
  const [written, removal] = [joined.get(slot), slot.removals.at(-1)];
  if (written) return pieceOfLine(written);
  return removal && !removal.putBackBy && own.receiptIn(removal.edit) ? pieceOfRemoval(removal) : undefined;
}
