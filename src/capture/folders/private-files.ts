/** Git does not keep a file's permissions, so a private file has to be looked at before a call, even if it is clean. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { permissionsAt } from '../read-file';

/** Each file costs a stat whenever the index has changed, so larger checkouts go without. */
const MOST_TRACKED_FILES = 5000;
const MOST_PRIVATE_FILES = 200;
const READ_BY_OTHERS = 0o044;

/** The tracked files that are closed to someone who may read the checkout's folder. */
export function privateFiles(root: string, tracked: readonly { name: string }[]): string[] {
  if (process.platform === 'win32' || tracked.length > MOST_TRACKED_FILES) return [];
  const readers = statSync(root).mode & READ_BY_OTHERS;
  return tracked
    .map(({ name }) => name)
    .filter((name) => ((permissionsAt(join(root, name)) ?? readers) & readers) !== readers)
    .slice(0, MOST_PRIVATE_FILES);
}
