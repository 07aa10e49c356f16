import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readJson } from './project.mjs';

/** Whether `folder` has every package of its lock file, at the locked version. */
export function matchesLockFile(folder) {
  const { packages } = readJson(join(folder, 'package-lock.json'));
  return Object.entries(packages).every(([place, { version, optional }]) => {
    if (place === '') return true;
    const file = join(folder, place, 'package.json');
    // Optional packages are those for other platforms.
    return existsSync(file) ? readJson(file).version === version : optional === true;
  });
}
