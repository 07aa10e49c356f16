import { hash } from 'node:crypto';
import type { ReadContent } from '../changes/lines/line-counts';
import type { FileMode } from '../protocol/extensions';
import type { Side } from './receipt';

/** A known state of a path, with its bytes at hand. */
export type Version = { kind: 'bytes'; bytes: Buffer; mode: FileMode | null } | { kind: 'absent' };

export type KnownSide = Exclude<Side, { kind: 'unknown' }>;

export const versionOf = (side: KnownSide, read: ReadContent): Version =>
  side.kind === 'absent' ? side : { kind: 'bytes', bytes: read(side.hash), mode: side.mode };

export function sideOf(version: Version): KnownSide {
  if (version.kind === 'absent') return version;
  const { bytes, mode } = version;
  return { kind: 'bytes', hash: hash('sha256', bytes), size: bytes.length, mode };
}

/** The new mode, if it is known to be another. */
export const changedMode = (from: FileMode | null, to: FileMode | null): FileMode | undefined =>
  from !== null && to !== null && from !== to ? to : undefined;

export const bytesIn = (version: Version): Buffer =>
  version.kind === 'bytes' ? version.bytes : Buffer.alloc(0);

export const isLink = (version: Version): boolean => version.kind === 'bytes' && version.mode === 'symlink';

export function isSameVersion(a: Version, b: Version): boolean {
  if (a.kind === 'absent' || b.kind === 'absent') return a.kind === b.kind;
  return a.bytes.equals(b.bytes) && isLink(a) === isLink(b) && !changedMode(a.mode, b.mode);
}
