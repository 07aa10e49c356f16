/** Finds what keeps a file from being written back: a folder at its path, or a file in place of one of its folders. */
import { readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { statsAt } from '../../capture/current-state';

export const isFolder = (path: string): boolean => statsAt(path)?.isDirectory() === true;

function fileAbove(path: string): string | undefined {
  const folder = dirname(path);
  if (folder === path) return undefined;
  const stats = statsAt(folder) && statSync(folder, { throwIfNoEntry: false });
  if (!stats) return fileAbove(folder);
  return stats.isDirectory() ? undefined : folder;
}

function holdsOnly(folder: string, isGone: (path: string) => boolean): boolean {
  return readdirSync(folder, { withFileTypes: true }).every((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? holdsOnly(path, isGone) : isGone(path);
  });
}

/** Why no file can be written at the path, if anything is in the way. Files for which `isGone` is true do not count. */
export function obstacleAt(path: string, isGone: (path: string) => boolean): string | undefined {
  if (isFolder(path))
    return holdsOnly(path, isGone) ? undefined : 'it is now a folder with other files in it';
  const file = fileAbove(path);
  return file === undefined || isGone(file) ? undefined : `${file} is no longer a folder`;
}

/** Whether something is in the way at the path, which reverting the other files first may remove. */
export function isObstructed(path: string): boolean {
  try {
    return isFolder(path) || fileAbove(path) !== undefined;
  } catch {
    // Planning the file meets the same error, and reports it.
    return false;
  }
}
