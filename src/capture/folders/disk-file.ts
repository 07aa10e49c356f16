/** One path in a watched folder. A symlink is its target text and is never followed. */
import { type BigIntStats, lstatSync, readlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import type { FileMode, UnknownReason } from '../../model/file-state';
import { codeOf } from '../../model/refusal';
import { fingerprintOf, modeOf, recordableContents } from '../read-file';
import { readTail } from '../regular-file';
import type { FolderRules } from './area';

export interface DiskFile {
  size: number;
  mode?: FileMode;
  fingerprint: string;
  /** When anything about it last changed, in milliseconds. Unlike its modification time, this cannot be set. */
  changedAt: number;
}

/** Makes a function that gives nothing for a path that holds no file: absent, a folder, or behind a link. */
export function diskReader(): (path: string) => DiskFile | undefined {
  const realFolders = new Map<string, boolean>();
  const isReal = (folder: string): boolean => {
    let real = realFolders.get(folder);
    real ??= dirname(folder) === folder || (isReal(dirname(folder)) && lstatSync(folder).isDirectory());
    realFolders.set(folder, real);
    return real;
  };
  return (path) => {
    let stats: BigIntStats | undefined;
    try {
      stats = lstatSync(path, { bigint: true, throwIfNoEntry: false });
      if (!stats || !(stats.isFile() || stats.isSymbolicLink()) || !isReal(dirname(path))) return undefined;
    } catch (error) {
      // In a folder that is closed to us, a file is not known to be gone.
      const isClosed = codeOf(error) === 'EACCES' || codeOf(error) === 'EPERM';
      return isClosed ? { size: 0, fingerprint: 'closed', changedAt: Date.now() } : undefined;
    }
    const changedAt = Number(stats.ctimeNs / 1000n) / 1000;
    return { size: Number(stats.size), mode: modeOf(stats), fingerprint: fingerprintOf(stats), changedAt };
  };
}

export const isUntouched = (a: DiskFile, b: DiskFile): boolean =>
  a.fingerprint === b.fingerprint && a.changedAt === b.changedAt;

/** A second write within the same tick of the file system's clock would leave its times as they are. */
export function isSettled({ changedAt }: DiskFile, readAt: number): boolean {
  const tick = changedAt % 1000 === 0 ? 2000 : 20;
  return changedAt < readAt - tick;
}

export function readDiskFile(path: string, file: DiskFile, rules: FolderRules): Buffer | UnknownReason {
  const reason = rules.withhold(path) ?? (file.size > rules.maxFileBytes ? 'too-large' : undefined);
  const read = (): Buffer =>
    file.mode === 'symlink' ? readlinkSync(path, 'buffer') : readTail(path, rules.maxFileBytes + 1);
  return reason ?? recordableContents(read, rules.maxFileBytes);
}
