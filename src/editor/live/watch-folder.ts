import { type FSWatcher, watch } from 'node:fs';

/** `onChange` gets the name of the file or folder, where the system tells it. Undefined if the folder cannot be watched. */
export function watchFolder(
  folder: string,
  isRelevant: (name: string) => boolean,
  onChange: (name: string | null) => void,
): FSWatcher | undefined {
  try {
    return watch(folder, { persistent: false }, (_, name) => {
      if (name === null || isRelevant(name)) onChange(name);
    }).on('error', () => onChange(null));
  } catch {
    // The folder is missing or the system is out of watches. Polling covers both.
    return undefined;
  }
}
