import { readFileSync } from 'node:fs';
import { codeOf } from '../model/refusal';
import { writeAtomically } from './atomic-file';
import { makePrivateFolder, type Store } from './paths';
import { readSettings } from './settings';

/**
 * Returns a function that remembers the settings file, and puts it back once it is gone. A process that outlives the
 * store calls it before it makes a new one, which would otherwise start without the user's secret patterns and limits.
 */
export function settingsKeeper(store: Store): () => void {
  let remembered: Buffer | undefined;
  return () => {
    try {
      const saved = readFileSync(store.settings);
      // Deleting a broken file has to get rid of it, so only one that can be used is remembered.
      readSettings(store);
      remembered = saved;
    } catch (error) {
      // Whoever reads the settings reports a file that is there but cannot be used.
      if (codeOf(error) !== 'ENOENT' || !remembered) return;
      makePrivateFolder(store.root);
      writeAtomically(store.settings, remembered);
    }
  };
}
