import { readFileSync } from 'node:fs';
import { codeOf } from '../model/refusal';
import { writeAtomically } from './atomic-file';
import { makePrivateFolder, type Store } from './paths';

/**
 * Returns a function that remembers the settings file, and puts it back once it is gone. A process that outlives the
 * store calls it before it makes a new one, which would otherwise start without the user's secret patterns and limits.
 */
export function settingsKeeper(store: Store): () => void {
  let remembered: Buffer | undefined;
  return () => {
    try {
      remembered = readFileSync(store.settings);
    } catch (error) {
      // Whoever reads the settings reports a file that is there but cannot be read.
      if (codeOf(error) !== 'ENOENT' || !remembered) return;
      makePrivateFolder(store.root);
      writeAtomically(store.settings, remembered);
    }
  };
}
