/** An agent that edits through the editor's buffers may report success before the file is saved. */
import { statSync } from 'node:fs';
import { type CaptureRules, findChanges, watchPaths } from '../capture/watch-paths';
import { isExcluded } from '../model/file-state';
import type { OpenCall } from '../model/open-call';
import { stateAtStart } from '../model/watch';

/** After this, a change may as well be someone else's, made to a file that the edit left as it was. */
const SAVE_DELAY_MS = 10_000;

export const NOT_SAVED = 'The turn ended before the edit was saved, so what it changed is not known.';

export const saveDeadline = (reported: Date): number => reported.getTime() + SAVE_DELAY_MS;

/** Whether every file of the edit has changed. A new one is created empty and filled afterwards. */
export function isSaved({ watch }: OpenCall, rules: CaptureRules): boolean {
  if (watch?.kind !== 'paths') return true;
  const written = findChanges(watch, [], rules).filter(
    ({ before, after }) => !(before.kind === 'absent' && after.kind === 'bytes' && after.bytes.length === 0),
  );
  return written.length === watch.files.length;
}

/** An edit that is still open starts from the save of an earlier one, which is not its own. */
export function startingAfter(saved: OpenCall, open: OpenCall, rules: CaptureRules): OpenCall | undefined {
  const { watch } = open;
  if (watch?.kind !== 'paths' || saved.watch?.kind !== 'paths') return undefined;
  const savedPaths = new Set(saved.watch.files.map(({ path }) => path));
  if (!watch.files.some(({ path }) => savedPaths.has(path))) return undefined;
  // A key with its header cut off is still a key.
  const asSecret: CaptureRules = { maxFileBytes: rules.maxFileBytes, withhold: () => 'excluded' };
  const files = watch.files.flatMap((file) =>
    savedPaths.has(file.path)
      ? watchPaths(file.aliases, isExcluded(stateAtStart(file)) ? asSecret : rules).files
      : file,
  );
  return { ...open, watch: { ...watch, files }, mayBeSaved: true };
}

/** A file that is gone does not tell since when. */
export function wasWrittenLate({ watch, saveDue = Infinity }: OpenCall, now: Date): boolean {
  if (watch?.kind !== 'paths' || now.getTime() <= saveDue) return false;
  return watch.files.some(({ path, before }) => {
    try {
      return statSync(path).mtimeMs > saveDue;
    } catch {
      return before.side.kind !== 'absent';
    }
  });
}
