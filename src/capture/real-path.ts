import { readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { diskSpeller } from './letter-case';

const MAX_LINKS = 40;

/** macOS and Windows resolve each name to the case that it has on the disk. Linux leaves it as it was asked for. */
const asOnDisk = (path: string): string => (process.platform === 'linux' ? diskSpeller()(path) : path);

/** Where a write to `path` lands, also when the file, its folders or a link's target do not exist yet. */
export function realPathOf(path: string): string {
  let linksLeft = MAX_LINKS;

  function follow(current: string): string {
    try {
      const asked = asOnDisk(current);
      const real = realpathSync.native(asked);
      return real === asked ? real : asOnDisk(real);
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
