import type { ChangedFile, MixedReason } from '../model/changed-file';
import type { UnknownReason } from '../model/file-state';
import { counted } from '../text/quantities';

/** Each completes "The contents are unknown: …". */
export const UNKNOWN_REASONS: Record<UnknownReason, string> = {
  'not-reported': 'the agent did not report them',
  withheld: 'the agent withheld them',
  'too-large': 'the file is over the size limit',
  excluded: 'the file looks like a secret, so they were not recorded',
  unreadable: 'the file could not be read',
  'not-captured': 'they were not captured in time',
  damaged: 'they were lost when the store was damaged',
  expired: 'they have expired',
  deleted: 'they were deleted with their session',
};

/** Each says why a file's own lines cannot be told from the others. */
export const MIXED_REASONS: Record<MixedReason, string> = {
  conflict: 'both changed the same lines',
  binary: 'a binary or UTF-16 file cannot be merged',
  replaced: 'the file was removed and made anew in between',
  unknown: 'some of its contents are unknown',
};

/** If some contents are unknown, we cannot tell whether anyone else wrote a line, hence "may be". */
export const describeMixed = (reason: MixedReason): string =>
  `Other lines ${reason === 'unknown' ? 'may be' : 'are'} in this diff too: ${MIXED_REASONS[reason]}.`;

export function describeOutside({
  outside,
  revertedAt,
}: Pick<ChangedFile, 'outside' | 'revertedAt'>): string | undefined {
  if (revertedAt !== null) return 'reverted by you';
  const when = [outside.between && 'in between', outside.since && 'since'].filter(Boolean).join(' and ');
  return when ? `changed by others ${when}` : undefined;
}

export const describeUnobserved = (calls: number): string =>
  `${counted(calls, 'call')} could not be observed in full, and may have changed more than this.`;
