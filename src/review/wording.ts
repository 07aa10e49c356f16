import type { UnknownReason } from '../protocol/extensions';

/** Each completes "The contents are unknown: …". */
export const UNKNOWN_REASONS: Record<UnknownReason, string> = {
  'not-reported': 'the agent did not report them',
  withheld: 'the agent withheld them',
  'too-large': 'the file is over the size limit',
  excluded: 'the file looks like a secret, so they were not recorded',
  unreadable: 'the file could not be read',
  'not-captured': 'they were not captured in time',
  expired: 'they have expired',
  deleted: 'they were deleted with their session',
};
