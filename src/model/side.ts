/** Comparing sides by their hashes, and getting from a side to its bytes and back. */
import { hash } from 'node:crypto';
import { bytesOrEmpty, changedMode, type FileState, type Known, type Side } from './file-state';

/** Gives the recorded bytes that have this SHA-256. */
export type ReadContent = (hash: string) => Buffer;

export const stateOfSide = (side: Known<Side>, read: ReadContent): Known<FileState> =>
  side.kind === 'absent' ? side : { kind: 'bytes', bytes: read(side.hash), mode: side.mode ?? undefined };

export function sideOf(state: Known<FileState>): Known<Side> {
  if (state.kind === 'absent') return state;
  const { bytes, mode = null } = state;
  return { kind: 'bytes', hash: hash('sha256', bytes), size: bytes.length, mode };
}

export const bytesOfSide = (side: Known<Side>, read: ReadContent): Buffer =>
  bytesOrEmpty(stateOfSide(side, read));

export const modesDiffer = (a: Side, b: Side): boolean =>
  a.kind === 'bytes' && b.kind === 'bytes' && changedMode(a.mode, b.mode) !== undefined;

/** An unknown side is never the same as anything. */
export function isSameSide(a: Side, b: Side): boolean {
  if (a.kind === 'bytes' && b.kind === 'bytes') return a.hash === b.hash && !modesDiffer(a, b);
  return a.kind === 'absent' && b.kind === 'absent';
}

export const isKnownToDiffer = (a: Side, b: Side): boolean =>
  a.kind !== 'unknown' && b.kind !== 'unknown' && !isSameSide(a, b);
