/** The files with which the resident recorder drains the inbox: its program, and SQLite's binary for each platform. */
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../../store/folder';
import { UPKEEP_BUNDLE } from '../../store/resident/upkeep-status';
import type { Machine } from './connector';

/** SQLite's library looks in this folder, beside the program. */
const BINARIES = 'prebuilds';

/**
 * This machine's, with both kinds of Linux, as a container that mounts the store may have the other. What another
 * platform has installed is included, so that it stays in step with the program. Windows has no recorder.
 */
export function upkeepParts({ store, bundles, platform }: Machine): string[] {
  const isNeededHere = (part: string): boolean =>
    platform !== 'win32' &&
    (part === UPKEEP_BUNDLE ||
      [platform, `${platform}musl`].some(
        (system) => part === join(BINARIES, `${system}-${process.arch}.node`),
      ));
  const binaries = namesIn(join(bundles, BINARIES)).map((name) => join(BINARIES, name));
  return [...binaries, UPKEEP_BUNDLE].filter(
    (part) => isNeededHere(part) || existsSync(join(store.bin, part)),
  );
}

/** Whether the copy was made or compared since the original last changed. It saves reading megabytes at each start. */
export function seemsCurrent({ store, bundles }: Machine, part: string): boolean {
  const original = statSync(join(bundles, part));
  const copy = statSync(join(store.bin, part), { throwIfNoEntry: false });
  return copy?.size === original.size && copy.mtimeMs > original.ctimeMs;
}
