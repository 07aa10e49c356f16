/** The ordinary names that calls have moved or copied secrets to. Later calls cannot tell that from the files. */
import { readNote, writeNote } from './notes';
import type { Store } from './paths';

const NOTE = 'secret-aliases';
/** Each run of the hook that reads a file reads them all. */
const MOST_ALIASES = 1000;

/** Real paths, oldest first. */
export function readSecretAliases(store: Store): string[] {
  const note = readNote(store, NOTE);
  return Array.isArray(note) ? note.filter((path) => typeof path === 'string') : [];
}

export function updateSecretAliases(store: Store, added: string[], removed: string[]): void {
  if (added.length + removed.length === 0) return;
  const kept = readSecretAliases(store).filter((path) => !removed.includes(path));
  writeNote(store, NOTE, [...new Set([...kept, ...added])].slice(-MOST_ALIASES));
}
