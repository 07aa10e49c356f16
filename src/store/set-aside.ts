/** Damaged ledgers, each in a folder of its own. Only the user removes one. */
import { existsSync, renameSync } from 'node:fs';
import { basename, join } from 'node:path';
import { namesIn } from './folder';
import { makePrivateFolder, type Store } from './paths';

const PREFIX = 'damaged-';

/** While it exists, a move has begun and not ended. */
const halfway = (store: Store): string => join(store.root, 'setting-aside');

export const isHalfSetAside = (store: Store): boolean => existsSync(halfway(store));

/** Moves the database with its logs, and returns their folder. It also finishes a move that was killed. */
export function setAside(store: Store, now: number): string {
  makePrivateFolder(halfway(store));
  // The database first: its absence is what stops the processes that still have it open.
  for (const file of ['', '-wal', '-shm', '-journal'].map((suffix) => store.ledger + suffix)) {
    if (existsSync(file)) renameSync(file, join(halfway(store), basename(file)));
  }
  const name = PREFIX + new Date(now).toISOString().slice(0, 19).replaceAll(':', '');
  let folder = join(store.root, name);
  for (let count = 2; existsSync(folder); count++) folder = join(store.root, `${name}-${count}`);
  renameSync(halfway(store), folder);
  return folder;
}

/** Completes "The ledger was damaged and …". */
export const describeSetAside = (folder: string): string =>
  `is set aside in ${folder}. Recording goes on in a new one, without the earlier sessions.`;

/** Oldest first. */
export function setAsideFolders(store: Store): string[] {
  return namesIn(store.root)
    .filter((name) => name.startsWith(PREFIX))
    .sort()
    .map((name) => join(store.root, name));
}
