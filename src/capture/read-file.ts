import { type BigIntStats, lstatSync, statSync } from 'node:fs';
import { codeOf } from '../model/refusal';
import type { CapturedSide, FileMode, UnknownReason } from '../protocol/extensions';
import { shortHash } from '../text/short-hash';
import { readTail } from './regular-file';
import { holdsPrivateKey } from './secrets';

/** A file at one moment. The fingerprint tells a change where the bytes cannot be compared. */
export interface Snapshot {
  side: CapturedSide;
  fingerprint?: string;
}

/** Reads a file, unless it is not a regular one, is too large, or `withhold` gives a reason not to. */
export function takeSnapshot(path: string, maxBytes: number, withhold?: UnknownReason): Snapshot {
  let stats: BigIntStats;
  try {
    stats = statSync(path, { bigint: true });
  } catch (error) {
    const isAbsent = codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';
    return isAbsent ? { side: { kind: 'absent' }, fingerprint: 'absent' } : unknown('unreadable');
  }
  if (!stats.isFile()) return unknown('unreadable', shortHash(`${stats.ino}`));

  const mode = modeOf(stats);
  const fingerprint = fingerprintOf(stats);
  if (withhold) return unknown(withhold, fingerprint, mode);
  if (stats.size > maxBytes) return unknown('too-large', fingerprint, mode);

  let bytes: Buffer;
  try {
    // One byte more than the limit shows a file that has grown past it since the stat.
    bytes = readTail(path, maxBytes + 1);
  } catch {
    return unknown('unreadable', fingerprint, mode);
  }
  if (bytes.length > maxBytes) return unknown('too-large', fingerprint, mode);
  if (holdsPrivateKey(bytes)) return unknown('excluded', fingerprint, mode);
  return { side: { kind: 'bytes', base64: bytes.toString('base64'), mode }, fingerprint };
}

/** True only if the two are known to be the same. */
export function isUnchanged(before: Snapshot, after: Snapshot): boolean {
  if (before.side.kind === 'bytes' && after.side.kind === 'bytes') {
    return before.side.base64 === after.side.base64 && before.side.mode === after.side.mode;
  }
  return before.fingerprint !== undefined && before.fingerprint === after.fingerprint;
}

export function isExcluded({ side }: Snapshot): boolean {
  return side.kind === 'unknown' && side.reason === 'excluded';
}

export function withoutContents(snapshot: Snapshot): Snapshot {
  const { side, fingerprint } = snapshot;
  return side.kind === 'bytes' ? unknown('excluded', fingerprint, side.mode) : snapshot;
}

export function unknown(reason: UnknownReason, fingerprint?: string, mode?: FileMode): Snapshot {
  return { side: { kind: 'unknown', reason, mode, fingerprint }, fingerprint };
}

/** It outlasts a rename, and tells nothing of the contents. */
export function fingerprintOf(stats: BigIntStats): string {
  return shortHash(`${stats.ino} ${stats.size} ${stats.mtimeNs} ${modeOf(stats)}`);
}

/** Its change time, which no program can set. Nothing for a missing file, or where the clock counts whole seconds. */
export function writeTimeOf(path: string): string | undefined {
  try {
    const { ctime, ctimeMs } = lstatSync(path);
    return ctimeMs % 1000 === 0 ? undefined : ctime.toISOString();
  } catch {
    return undefined;
  }
}

export function modeOf(stats: BigIntStats): FileMode | undefined {
  if (stats.isSymbolicLink()) return 'symlink';
  if (process.platform === 'win32') return undefined;
  return stats.mode & 0o100n ? 'executable' : 'file';
}
