import { readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { diskSpeller } from './letter-case';

const MAX_LINKS = 40;

/** Where a write to `path` lands, also when the file, its folders or a link's target do not exist yet. */
export function realPathOf(path: string): string {
  let linksLeft = MAX_LINKS;

  function follow(current: string): string {
    try {
      const real = realpathSync.native(current);
      // macOS and Windows give each name in the case that it has on the disk. Linux leaves it as it was asked for.
      return process.platform === 'linux' ? diskSpeller()(real) : real;
    } catch {
      if (dirname(current) === current) return current;
      const folder = follow(dirname(current));
      const entry = join(folder, basename(current));
      const target = linkTarget(entry);
      return target !== undefined && linksLeft-- > 0 ? follow(resolve(folder, target)) : entry;
    }
  }

  return follow(resolve(path));
}

function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}
