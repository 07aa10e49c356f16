/**
 * Reads a path as it is now, for code that needs its real contents. What cannot be read throws: it is never unknown.
 */
import { type BigIntStats, lstatSync, readlinkSync } from 'node:fs';
import type { FileState, Known } from '../model/file-state';
import { codeOf, Refusal } from '../model/refusal';
import { modeOf } from './read-file';
import { readTail } from './regular-file';

/** Undefined if nothing is at the path, also when a folder above it has become a file. */
export function statsAt(path: string): BigIntStats | undefined {
  try {
    return lstatSync(path, { bigint: true, throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** What a path holds now. A symlink is its target text. */
export function readCurrentState(path: string, maxBytes: number): Known<FileState> {
  const stats = statsAt(path);
  if (!stats) return { kind: 'absent' };
  if (stats.isSymbolicLink()) return { kind: 'bytes', bytes: readlinkSync(path, 'buffer'), mode: 'symlink' };
  if (!stats.isFile()) throw new Refusal('it is no longer a file');
  const bytes = stats.size > maxBytes ? undefined : readTail(path, maxBytes + 1);
  if (!bytes || bytes.length > maxBytes) throw new Refusal('it is now over the size limit');
  return { kind: 'bytes', bytes, mode: modeOf(stats) };
}
