/**
 * Small values that one hook run leaves for the next, such as the current turn's id. Deleting a session does not remove
 * its notes, so they hold only ids, hashes, paths and statuses, and never text that anyone wrote.
 */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from './atomic-file';
import { makePrivateFolder, type Store } from './paths';
import { journalChange } from './resident/journal';

export const notesFolder = (store: Store): string => join(store.root, 'notes');

/** `name` has to be safe as a file name: use a hash. */
export function readNote(store: Store, name: string): unknown {
  try {
    return JSON.parse(readFileSync(join(notesFolder(store), name), 'utf8'));
  } catch {
    return undefined;
  }
}

export function writeNote(store: Store, name: string, value: unknown): void {
  // A store that was removed stays removed.
  if (!existsSync(store.root)) return;
  makePrivateFolder(notesFolder(store));
  const [path, text] = [join(notesFolder(store), name), JSON.stringify(value)];
  journalChange(store, path, text);
  writeAtomically(path, text);
}
