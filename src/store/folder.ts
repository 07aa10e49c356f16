import { lstatSync, readdirSync } from 'node:fs';
import { codeOf } from '../model/refusal';

/** The least that a file takes on most disks. */
export const BLOCK_BYTES = 4096;

/** The names in a folder of the store. Folders are made on first use, so a missing one is empty. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw error;
  }
}

/** A file's size, divided among its hard links so that a sum counts it once. It is 0 for a file that is gone. */
export function shareOfFile(path: string): number {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats ? Math.ceil(stats.size / Math.max(stats.nlink, 1)) : 0;
}
