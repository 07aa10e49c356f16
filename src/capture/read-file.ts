/** Reads the file that an edit or a save names. Symlinks are followed, as the writer follows them. */
import { type BigIntStats, lstatSync, statSync } from 'node:fs';
import {
  ABSENT,
  type FileMode,
  type FileState,
  stateWith,
  type UnknownReason,
  unknownState,
} from '../model/file-state';
import { codeOf } from '../model/refusal';
import { shortHash } from '../text/short-hash';
import { readTail } from './regular-file';
import { holdsPrivateKey } from './secrets';

/** Reads a file, unless it is not a regular one, is too large, or `withhold` gives a reason not to. */
export function readFileState(path: string, maxBytes: number, withhold?: UnknownReason): FileState {
  let stats: BigIntStats;
  try {
    stats = statSync(path, { bigint: true });
  } catch (error) {
    const isAbsent = codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR';
    return isAbsent ? ABSENT : unknownState('unreadable');
  }
  if (!stats.isFile()) return unknownState('unreadable', { fingerprint: shortHash(`${stats.ino}`) });

  const reason = withhold ?? (stats.size > maxBytes ? 'too-large' : undefined);
  // Reading one byte more than the limit reveals a file that has grown past it since the stat.
  const contents = reason ?? recordableContents(() => readTail(path, maxBytes + 1), maxBytes);
  return stateWith(contents, { mode: modeOf(stats), fingerprint: fingerprintOf(stats) });
}

/** The bytes that `read` gives, or the reason why they cannot be recorded. */
export function recordableContents(read: () => Buffer, maxBytes: number): Buffer | UnknownReason {
  try {
    const bytes = read();
    if (bytes.length > maxBytes) return 'too-large';
    return holdsPrivateKey(bytes) ? 'excluded' : bytes;
  } catch {
    return 'unreadable';
  }
}

/** A file keeps its fingerprint through a rename. The fingerprint reveals nothing of the contents. */
export function fingerprintOf(stats: BigIntStats): string {
  return shortHash(`${stats.ino} ${stats.size} ${stats.mtimeNs} ${modeOf(stats)}`);
}

/**
 * The file's change time, which no program can set. Undefined if the file is missing or its clock has whole seconds.
 */
export function writeTimeOf(path: string): string | undefined {
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    return !stats || stats.ctimeMs % 1000 === 0 ? undefined : stats.ctime.toISOString();
  } catch {
    return undefined;
  }
}

export function modeOf(stats: BigIntStats): FileMode | undefined {
  if (stats.isSymbolicLink()) return 'symlink';
  if (process.platform === 'win32') return undefined;
  return stats.mode & 0o100n ? 'executable' : 'file';
}

/** A symlink has no permissions of its own, and Windows has no such bits. */
export const permissionsOf = (stats: BigIntStats): number | undefined =>
  stats.isFile() && process.platform !== 'win32' ? Number(stats.mode & 0o7777n) : undefined;

export function permissionsAt(path: string): number | undefined {
  try {
    return permissionsOf(lstatSync(path, { bigint: true }));
  } catch {
    return undefined;
  }
}
