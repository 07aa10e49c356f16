/** Cuts a file's receipts where somebody else changed the file. */
import type { Receipt, Side } from '../../model/receipt';
import { isSame } from './line-counts';

/** Receipts of which each begins where the last one ended, as far as is known. */
export interface Run {
  before: Side;
  after: Side;
}

export const isKnownToDiffer = (a: Side, b: Side): boolean =>
  a.kind !== 'unknown' && b.kind !== 'unknown' && !isSame(a, b);

/** `receipts` are one file's, oldest first, and may follow it through renames. */
export function runsOf(receipts: readonly Receipt[]): Run[] {
  const runs: Run[] = [];
  for (const { before, after } of stepsOf(receipts)) {
    const last = runs.at(-1);
    if (last && !isKnownToDiffer(last.after, before)) last.after = after;
    else runs.push({ before, after });
  }
  return runs;
}

/** Somebody else's edit could hide behind an unknown side between the first and the last. */
export const hasBlindSpot = (receipts: readonly Receipt[]): boolean =>
  receipts
    .flatMap(({ before, after }) => [before, after])
    .slice(1, -1)
    .some(({ kind }) => kind === 'unknown');

export type Step = Run & { receipt: Receipt };

/** The two halves of a rename are one step, and so is a change that two overlapping calls both saw. */
export function stepsOf(receipts: readonly Receipt[]): Step[] {
  const steps: Step[] = [];
  for (const receipt of receipts) {
    const { before, after, movedFrom } = receipt;
    const last = steps.at(-1);
    const bothShared = last?.receipt.attribution === 'shared' && receipt.attribution === 'shared';
    if (last?.after.kind === 'absent' && last.receipt.path === movedFrom)
      Object.assign(last, { after, receipt });
    else if (bothShared && (isSame(last.before, before) || isSame(last.after, after))) last.after = after;
    else steps.push({ before, after, receipt });
  }
  return steps;
}
