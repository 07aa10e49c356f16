/** A folder on a disk that keeps the case of names and ignores it, as the disks of macOS and Windows do. */
import { spawnSync } from 'node:child_process';
import { existsSync, truncateSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { whenTestEnds } from './clean-up';

const IMAGE_BYTES = 32 * 1024 * 1024;

/** The program's output, or undefined if it is missing or fails. */
function run(program: string, ...args: string[]): string | undefined {
  const env = { PATH: `${process.env.PATH ?? ''}:/usr/sbin:/sbin` };
  const { status, stdout } = spawnSync(program, args, {
    env,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  return status === 0 ? stdout.trim() : undefined;
}

const cleanUps: (() => void)[] = [];

function cleanUp(): void {
  for (const step of cleanUps.splice(0).reverse()) step();
}

// First, so that the disk is gone before the temporary folder around it is removed.
process.prependListener('exit', cleanUp);

/**
 * Makes an empty folder ignore case until the test ends, or skips the test. On Linux it mounts an exFAT image there,
 * which takes root, `exfatprogs` and `exfat-fuse`. exFAT has no modes and no links.
 */
export function ignoreCaseIn(folder: string, test: Mocha.Context): void {
  if (existsSync(join(dirname(folder), basename(folder).toUpperCase()))) return;
  const image = `${folder}.exfat`;
  writeFileSync(image, '');
  truncateSync(image, IMAGE_BYTES);
  const device =
    run('mkfs.exfat', image) === undefined ? undefined : run('losetup', '--find', '--show', image);
  if (device === undefined) test.skip();
  whenTestEnds(cleanUp);
  cleanUps.push(() => run('losetup', '--detach', device));
  if (run('mount.exfat-fuse', device, folder) === undefined) test.skip();
  cleanUps.push(() => run('umount', '--lazy', folder));
}
