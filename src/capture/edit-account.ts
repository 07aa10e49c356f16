/**
 * Corrects an edit's "before" with the agent's own account, since the file may change while the edit awaits approval.
 */
import { ABSENT, bytesIn, stateWith, unknownState } from '../model/file-state';
import { realPathOf } from './real-path';
import { holdsPrivateKey } from './secrets';
import type { CaptureRules, FoundChange } from './watch-paths';

/** What an edit tool says it wrote over. That is more recent than our own read, which comes before the approval. */
export interface EditAccount {
  /** The one file that the tool wrote. Any other watched file was only a candidate. */
  path: string;
  /**
   * Returns what the file held just before the write, or `unknown` if that cannot be told to the byte. `watched` is
   * what was on disk at the call's start, if it was read, and `after` what is there at its end.
   */
  before(watched: Buffer | undefined, after: Buffer): Buffer | 'absent' | 'unknown';
}

export function correctByAccount(
  changes: FoundChange[],
  account: EditAccount,
  rules: CaptureRules,
): FoundChange[] {
  const path = realPathOf(account.path);
  const change = changes.find((found) => found.path === path);
  if (!change) return [];
  const { before, after } = change;
  // The account must not bring back contents that we left out on purpose, such as a secret's.
  if (after.kind !== 'bytes' || (before.kind === 'unknown' && before.reason !== 'not-captured'))
    return [change];

  const watched = bytesIn(before);
  const reportedBefore = account.before(watched, after.bytes);
  if (reportedBefore === watched) return [change];
  if (reportedBefore === 'absent') return [{ path, before: ABSENT, after }];
  if (reportedBefore === 'unknown') return [{ path, before: unknownState('not-captured'), after }];
  if (reportedBefore.equals(after.bytes)) return [];
  const { mode } = after;
  if (holdsPrivateKey(reportedBefore)) {
    const excluded = unknownState('excluded', { mode });
    return [{ path, before: excluded, after: excluded }];
  }
  return [
    {
      path,
      before: stateWith(reportedBefore.length > rules.maxFileBytes ? 'too-large' : reportedBefore, { mode }),
      after,
    },
  ];
}
