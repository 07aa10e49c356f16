/** Cuts a file's receipts where somebody else changed the file. */
import type { Side } from '../../model/file-state';
import type { Receipt } from '../../model/receipt';
import { isKnownToDiffer, isSameSide } from '../../model/side';

/** Receipts of which each begins where the last one ended, as far as is known. */
export interface Stretch {
  before: Side;
  after: Side;
}

/** `receipts` are one file's, oldest first, and may follow it through renames. */
export function stretchesOf(receipts: readonly Receipt[]): Stretch[] {
  const stretches: Stretch[] = [];
  for (const { before, after } of transitionsOf(receipts)) {
    const last = stretches.at(-1);
    if (last && !isKnownToDiffer(last.after, before)) last.after = after;
    else stretches.push({ before, after });
  }
  return stretches;
}

/** Somebody else's edit could hide behind an unknown side between the first and the last. */
export const hasBlindSpot = (receipts: readonly Receipt[]): boolean =>
  receipts
    .flatMap(({ before, after }) => [before, after])
    .slice(1, -1)
    .some(({ kind }) => kind === 'unknown');

export type Transition = Stretch & { receipt: Receipt };

/** The two halves of a rename are one transition, and so is a change that two overlapping calls both saw. */
export function transitionsOf(receipts: readonly Receipt[]): Transition[] {
  const transitions: Transition[] = [];
  for (const receipt of receipts) {
    const { before, after, movedFrom } = receipt;
    const last = transitions.at(-1);
    const bothShared = last?.receipt.attribution === 'shared' && receipt.attribution === 'shared';
    if (last?.after.kind === 'absent' && last.receipt.path === movedFrom)
      Object.assign(last, { after, receipt });
    else if (bothShared && (isSameSide(last.before, before) || isSameSide(last.after, after)))
      last.after = after;
    else transitions.push({ before, after, receipt });
  }
  return transitions;
}
