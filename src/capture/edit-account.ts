import { ABSENT, bytesIn, stateWith, unknownState } from '../model/file-state';
import { realPathOf } from './real-path';
import { holdsPrivateKey } from './secrets';
import type { CaptureRules, FoundChange } from './watch-paths';

/** An edit tool's own word on what it wrote over, which is later than our look before its approval. */
export interface EditAccount {
  /** The one file that it wrote. Any other that was watched was a candidate only. */
  path: string;
  /**
   * Given the bytes on disk at the call's start, if they were read, and at its end: what the file held just
   * before the write. `unknown` if that cannot be told to the byte.
   */
  before(watched: Buffer | undefined, after: Buffer): Buffer | 'absent' | 'unknown';
}

export function byAccount(changes: FoundChange[], account: EditAccount, rules: CaptureRules): FoundChange[] {
  const path = realPathOf(account.path);
  const change = changes.find((found) => found.path === path);
  if (!change) return [];
  const { before, after } = change;
  // Contents that were kept out stay out.
  if (after.kind !== 'bytes' || (before.kind === 'unknown' && before.reason !== 'not-captured'))
    return [change];

  const watched = bytesIn(before);
  const told = account.before(watched, after.bytes);
  if (told === watched) return [change];
  if (told === 'absent') return [{ path, before: ABSENT, after }];
  if (told === 'unknown') return [{ path, before: unknownState('not-captured'), after }];
  if (told.equals(after.bytes)) return [];
  const { mode } = after;
  if (holdsPrivateKey(told)) {
    const excluded = unknownState('excluded', { mode });
    return [{ path, before: excluded, after: excluded }];
  }
  return [
    { path, before: stateWith(told.length > rules.maxFileBytes ? 'too-large' : told, { mode }), after },
  ];
}
