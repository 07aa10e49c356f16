/** Which of a trail's lines still wait for a review. */
import { pieceOfLine, pieceOfRemoval } from '../lines/owned-diff';
import { slotsOf, type Version } from '../lines/strands';
import type { Weave } from '../lines/weave';
import type { ErasedLine } from './erased-lines';
import { idOfLine, type TrailLine, type TrailLines } from './trail-lines';

/** A line that the trail wrote and took out again. No diff against `HEAD` shows that, but the person may have read the line. */
export interface Withdrawal {
  written: TrailLine;
  removal: TrailLine;
  /** The person has committed the file since. */
  isAccepted: boolean;
}

/** The lines that a mark can cover. */
export interface ReviewableLines {
  pending: TrailLine[];
  /** What an agent's own call committed, and no remote branch has. */
  unpushed: TrailLine[];
  withdrawn: Withdrawal[];
  erased: ErasedLine[];
}

/** `now` is the file as it is. `committedAt` is when the person last committed it. */
export function withdrawalsIn(weave: Weave, own: TrailLines, now: Version, committedAt = ''): Withdrawal[] {
  const present = slotsOf(now);
  return weave.edits.flatMap(({ edit, removals = [] }) => {
    if (!edit || !own.receiptIn(edit)) return [];
    const isAccepted = edit.receipts[0].time <= committedAt;
    return removals.flatMap((each) => {
      const { text } = each.line.slot;
      const written = present.has(each.line.slot)
        ? undefined
        : own.of({ kind: 'added', text, piece: pieceOfLine(each.line) });
      const removal = written && own.of({ kind: 'removed', text, piece: pieceOfRemoval(each) });
      return removal ? { written, removal, isAccepted } : [];
    });
  });
}

export function waitingAmong(lines: ReviewableLines, own: TrailLines): ReviewableLines {
  const isUnreviewed = (line: Pick<TrailLine, 'receipt' | 'key'>): boolean => !own.isReviewed(line);
  return {
    pending: lines.pending.filter(isUnreviewed),
    unpushed: lines.unpushed.filter(isUnreviewed),
    withdrawn: lines.withdrawn.filter(
      ({ written, removal, isAccepted }) => !isAccepted && own.isReviewed(written) && isUnreviewed(removal),
    ),
    erased: lines.erased.filter(isUnreviewed),
  };
}

export const hasAny = ({ pending, unpushed, withdrawn, erased }: ReviewableLines): boolean =>
  [pending, unpushed, withdrawn, erased].some(({ length }) => length > 0);

/** The pending lines, and the withdrawn ones that they do not stand for already. */
export function uncommittedAmong({ pending, withdrawn }: ReviewableLines): TrailLine[] {
  const ids = new Set(pending.map(idOfLine));
  return [...pending, ...withdrawn.map(({ removal }) => removal).filter((line) => !ids.has(idOfLine(line)))];
}
