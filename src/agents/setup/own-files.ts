import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { Refusal } from '../../model/refusal';
import type { Store } from '../../store/paths';
import type { Registration } from './connector';
import { deleteOwnFile, isLink, readSettings, removeFolderIfEmpty, writeSettings } from './settings-file';
import { deleteUndoNote, readUndoNote, writeUndoNote } from './undo-note';

/** Each of our files holds this, whichever version wrote it. */
const SIGNATURE = 'agent-lineage';

export interface OwnFile {
  readonly path: string;
  readonly text: string;
}

/** For an agent that loads files of ours from a folder. They are written in order, and the last is the one to name. */
export function readOwnFilesRegistration(
  files: readonly OwnFile[],
  store: Store,
  notes: string[] = [],
): Registration {
  const found = files.map((file) => ({ ...file, present: readSettings(file.path) }));
  for (const { path, present } of found) {
    if (present?.trim() && !present.includes(SIGNATURE)) {
      throw new Refusal(`${path} exists and is not ours. Move it away, and try again.`);
    }
  }
  const stale = found.filter(({ text, present }) => text !== present);
  const existing = found.filter(({ present }) => present !== undefined);
  const file = files.at(-1)?.path ?? '';
  // Known by its name, also when the store and its notes are gone: left empty, it would be a broken extension.
  const ownFolder = files.map(({ path }) => dirname(path)).find((folder) => basename(folder) === SIGNATURE);
  const isOurs = (folder: string): boolean =>
    (ownFolder !== undefined && folder.startsWith(ownFolder)) || readUndoNote(store, folder).createdFolder;

  return {
    file,
    state: stale.length === 0 ? 'connected' : existing.length > 0 ? 'outdated' : 'disconnected',
    notes,

    add() {
      for (const { path, text } of stale) {
        for (let folder = dirname(path); !existsSync(folder); folder = dirname(folder)) {
          writeUndoNote(store, folder, {
            createdFolder: true,
            createdFile: false,
            blankText: undefined,
            emptyContainers: {},
          });
        }
        writeSettings(path, text);
      }
      return stale.length > 0;
    },

    remove() {
      const isLinked = existing.length > 0 && ownFolder !== undefined && isLink(ownFolder);
      for (const path of isLinked ? [ownFolder] : existing.map(({ path }) => path).reverse())
        deleteOwnFile(path);
      for (const { path } of existing) {
        for (let folder = dirname(path); isOurs(folder); folder = dirname(folder)) {
          removeFolderIfEmpty(folder);
          if (!existsSync(folder)) deleteUndoNote(store, folder);
        }
      }
      return existing.length > 0;
    },
  };
}
