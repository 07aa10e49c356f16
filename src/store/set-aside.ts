/** Moves a damaged ledger into a folder of its own. Only the user removes such a folder. */
import { existsSync, renameSync } from 'node:fs';
import { basename, join } from 'node:path';
import { namesIn } from './folder';
import { makePrivateFolder, type Store } from './paths';

const PREFIX = 'damaged-';

/** The files are gathered here first, so this folder exists only while a move is unfinished. */
const unfinishedFolder = (store: Store): string => join(store.root, 'setting-aside');

export const isHalfSetAside = (store: Store): boolean => existsSync(unfinishedFolder(store));

/** Moves the database with its logs, and returns their folder. It also finishes a move that was killed. */
export function setAside(store: Store, now: number): string {
  makePrivateFolder(unfinishedFolder(store));
  // The database moves first, because processes that still have it open stop when they find it gone.
  for (const file of ['', '-wal', '-shm', '-journal'].map((suffix) => store.ledger + suffix)) {
    if (existsSync(file)) renameSync(file, join(unfinishedFolder(store), basename(file)));
  }
  const name = PREFIX + new Date(now).toISOString().slice(0, 19).replaceAll(':', '');
  let folder = join(store.root, name);
  for (let count = 2; existsSync(folder); count++) folder = join(store.root, `${name}-${count}`);
  renameSync(unfinishedFolder(store), folder);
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
