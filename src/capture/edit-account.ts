import type { CapturedSide } from '../protocol/extensions';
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

  const watched = before.kind === 'bytes' ? Buffer.from(before.base64, 'base64') : undefined;
  const written = Buffer.from(after.base64, 'base64');
  const told = account.before(watched, written);
  if (told === watched) return [change];
  if (told === 'absent') return [{ path, before: { kind: 'absent' }, after }];
  if (told === 'unknown') return [{ path, before: { kind: 'unknown', reason: 'not-captured' }, after }];
  if (told.equals(written)) return [];
  if (holdsPrivateKey(told)) {
    const excluded: CapturedSide = { kind: 'unknown', reason: 'excluded', mode: after.mode };
    return [{ path, before: excluded, after: excluded }];
  }
  const side: CapturedSide =
    told.length > rules.maxFileBytes
      ? { kind: 'unknown', reason: 'too-large', mode: after.mode }
      : { kind: 'bytes', base64: told.toString('base64'), mode: after.mode };
  return [{ path, before: side, after }];
}
