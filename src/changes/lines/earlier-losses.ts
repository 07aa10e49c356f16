/** What a lineage took out of a file earlier. If it puts that back, or its revert does, it has written nothing new. */
import type { Receipt } from '../../model/receipt';
import type { LineHistory, Loss, Moment } from './line-history';
import { changedLines, hasLetters, unindented } from './moved-blocks';
import { knownHash } from './moves-between-files';

/** A loss of the same file, with the lines that it removed. */
interface Removal {
  loss: Loss;
  lines: () => Set<string>;
}

export class EarlierLosses {
  private readonly removals = new Map<Receipt, Removal | undefined>();

  constructor(
    private readonly history: LineHistory,
    private readonly linesOf: (hash: string | null) => string[],
  ) {}

  /** The lineages' last change before the moment that found the file with exactly these contents. */
  ofContents(hash: string | null, roots: readonly number[], moment: Moment): Loss | undefined {
    for (const { loss } of this.before(moment, roots)) if (loss.held === hash) return loss;
    return undefined;
  }

  /** For each of the lines, the lineages' last change before the moment that removed it. Newest first. */
  ofLines(lines: readonly string[], roots: readonly number[], moment: Moment): Loss[] {
    const wanted = new Set(lines.filter(hasLetters).map(unindented));
    const losses: Loss[] = [];
    for (const removal of this.before(moment, roots)) {
      if (wanted.size === 0) break;
      const { size } = wanted;
      for (const line of removal.lines()) wanted.delete(line);
      if (wanted.size < size) losses.push(removal.loss);
    }
    return losses;
  }

  /** Newest first, and back through the file's renames. */
  private *before(start: Moment, roots: readonly number[]): Generator<Removal> {
    const seen = new Set<Receipt>();
    let { path, count } = start;
    while (roots.length > 0) {
      const receipt = this.history.receiptsAt(path)[--count];
      if (!receipt || seen.has(receipt)) return;
      const source = this.history.sourceOf(receipt);
      const isOwn = roots.some((root) => root === this.history.rootOf(receipt));
      if (isOwn && !this.removals.has(receipt))
        this.removals.set(receipt, this.removalBy(receipt, source?.removal, source ?? { path, count }));
      const removal = isOwn && this.removals.get(receipt);
      if (removal) yield removal;
      if (receipt.movedFrom === null) continue;
      if (!source) return;
      seen.add(receipt);
      ({ path, count } = source);
    }
  }

  private removalBy(receipt: Receipt, otherHalf: Receipt | undefined, moment: Moment): Removal | undefined {
    const [held, left] = [knownHash((otherHalf ?? receipt).before), knownHash(receipt.after)];
    if (!held || left === undefined) return undefined;
    let lines: Set<string> | undefined;
    return {
      loss: { held, left, moment: () => moment },
      lines: () => (lines ??= this.removedBetween(held, left)),
    };
  }

  private removedBetween(held: string, left: string | null): Set<string> {
    const { removed } = changedLines(this.linesOf(held), this.linesOf(left));
    // The lines are copied, because a slice would keep its whole file in memory.
    return structuredClone(new Set(removed.filter((line) => line !== undefined)));
  }
}
