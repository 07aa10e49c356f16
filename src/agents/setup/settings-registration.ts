import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Store } from '../../store/paths';
import type { Registration } from './connector';
import {
  emptyContainersOf,
  hasEntries,
  type HookEntries,
  refuseWrongShape,
  withEntries,
  withoutEntries,
} from './hook-entries';
import { JsonDocument, memberOf } from './json-document';
import { deleteSettings, readSettings, removeFolderIfEmpty, writeSettings } from './settings-file';
import { deleteUndoNote, isBlank, readUndoNote, type UndoNote, writeUndoNote } from './undo-note';

export interface HookSettings extends HookEntries {
  /** The members that a new file must have, such as a version. */
  readonly skeleton?: object;
  /** Looks at top-level settings that would keep the hook from running. */
  notesOn?(setting: (key: string) => unknown): string[];
}

/** Our registration in a JSON settings file that we share with the user and with other tools. */
export function readSettingsRegistration(file: string, store: Store, settings: HookSettings): Registration {
  const text = readSettings(file);
  const skeleton = JSON.stringify(settings.skeleton ?? {}, null, 2);
  const document = new JsonDocument(file, isBlank(text ?? '') ? `${skeleton}\n` : (text ?? ''));
  refuseWrongShape(document, settings);

  const isRegistered = hasEntries(document, settings);
  const emptyContainers = emptyContainersOf(document, settings);
  const earlier = isRegistered ? readUndoNote(store, file) : undefined;
  const note: UndoNote = earlier
    ? { ...earlier, emptyContainers: { ...earlier.emptyContainers, ...emptyContainers } }
    : {
        createdFolder: !existsSync(dirname(file)),
        createdFile: text === undefined,
        blankText: isBlank(text) ? text : undefined,
        emptyContainers,
      };
  const connected = withEntries(document, settings, note.emptyContainers).text;
  const isCurrent = connected === text;

  return {
    file,
    state: isCurrent ? 'connected' : isRegistered ? 'outdated' : 'disconnected',
    notes: settings.notesOn?.((key): unknown => memberOf(document.root, key)?.value) ?? [],

    add() {
      if (isCurrent) return false;
      writeUndoNote(store, file, note);
      writeSettings(file, connected);
      return true;
    },

    remove() {
      if (!isRegistered) return false;
      const rest = withoutEntries(document, settings, note.emptyContainers).text;
      const holdsNothing = rest.trim() === skeleton;
      if (holdsNothing && note.createdFile) {
        deleteSettings(file);
        if (note.createdFolder) removeFolderIfEmpty(dirname(file));
      } else {
        writeSettings(file, holdsNothing ? (note.blankText ?? rest) : rest);
      }
      deleteUndoNote(store, file);
      return true;
    },
  };
}
