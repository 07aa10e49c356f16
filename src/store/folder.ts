import { readdirSync } from 'node:fs';
import { codeOf } from '../model/refusal';

/** The names in a folder of the store. Folders are made on first use, so a missing one is empty. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return [];
    throw error;
  }
}
