import type { CapturedSide, FileMode, UnknownReason } from '../../protocol/extensions';

/** A file at one moment, or null for no file. */
export type State = { contents: Buffer | UnknownReason; mode?: FileMode; fingerprint?: string } | null;

/** A change of one name in an area. */
export interface Step {
  name: string;
  before: State;
  after: State;
  gitOperation?: string;
}

export const bytesIn = (state: State): Buffer | undefined =>
  state && typeof state.contents !== 'string' ? state.contents : undefined;

/** True only if the two are known to be the same. */
export function isSameState(a: State, b: State): boolean {
  if (!a || !b) return a === b;
  if (a.mode && b.mode && a.mode !== b.mode) return false;
  const [first, second] = [bytesIn(a), bytesIn(b)];
  return first && second
    ? first.equals(second)
    : a.fingerprint !== undefined && a.fingerprint === b.fingerprint;
}

export function sideOf(state: State): CapturedSide {
  if (!state) return { kind: 'absent' };
  const { contents, mode, fingerprint } = state;
  return typeof contents === 'string'
    ? { kind: 'unknown', reason: contents, mode, fingerprint }
    : { kind: 'bytes', base64: contents.toString('base64'), mode };
}

export const withCrlf = (bytes: Buffer): Buffer =>
  Buffer.from(bytes.toString('latin1').replace(/(?<!\r)\n/g, '\r\n'), 'latin1');

/** How many more bytes one call may record. Each is held in memory, and written to the inbox in base64. */
export class Allowance {
  private left = 96 * 1024 * 1024;

  take(bytes: number): boolean {
    if (bytes > this.left) return false;
    this.left -= bytes;
    return true;
  }
}
