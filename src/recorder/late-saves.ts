/** An agent that edits through the editor's buffers may report success before the file is saved. */
import { statSync } from 'node:fs';
import { withoutEditsToCome } from '../capture/edit-account';
import { type CaptureRules, findChanges, watchPaths } from '../capture/watch-paths';
import { isExcluded } from '../model/file-state';
import type { OpenCall } from '../model/open-call';
import { stateAtStart } from '../model/watch';

/** How long an edit waits for its save. A later change may as well be someone else's, if the edit changed nothing. */
const SAVE_DELAY_MS = 10_000;

export const NOT_SAVED = 'The turn ended before the edit was saved, so what it changed is not known.';

export const saveDeadline = (reported: Date): number => reported.getTime() + SAVE_DELAY_MS;

/** Whether every file of the edit has changed. A new file does not count while it is empty: it is filled afterwards. */
export function isSaved({ watch, account }: OpenCall, rules: CaptureRules): boolean {
  if (watch?.kind !== 'paths') return true;
  const written = withoutEditsToCome(findChanges(watch, [], rules), account).filter(
    ({ before, after }) => !(before.kind === 'absent' && after.kind === 'bytes' && after.bytes.length === 0),
  );
  return written.length === watch.files.length;
}

/**
 * Returns the open edit with a new "before" for the files that an earlier edit has just saved, so that it does not take
 * that save for its own. Undefined if the two edits share no file.
 */
export function restartedAfterSave(
  saved: OpenCall,
  open: OpenCall,
  rules: CaptureRules,
): OpenCall | undefined {
  const { watch } = open;
  if (watch?.kind !== 'paths' || saved.watch?.kind !== 'paths') return undefined;
  const savedPaths = new Set(saved.watch.files.map(({ path }) => path));
  if (!watch.files.some(({ path }) => savedPaths.has(path))) return undefined;
  // A file that was a secret stays withheld: a key with its header cut off is still a key.
  const asSecret: CaptureRules = { maxFileBytes: rules.maxFileBytes, withhold: () => 'excluded' };
  const files = watch.files.flatMap((file) =>
    savedPaths.has(file.path)
      ? watchPaths(file.aliases, isExcluded(stateAtStart(file)) ? asSecret : rules).files
      : file,
  );
  return { ...open, watch: { ...watch, files }, mayBeSaved: true };
}

/** Whether a file of the edit was written after its save was due. A removed file has no time, so it counts as late. */
export function wasWrittenLate(
  { watch, saveDue = Infinity }: OpenCall,
  now: Date,
  clockLead: number,
): boolean {
  if (watch?.kind !== 'paths' || now.getTime() <= saveDue) return false;
  return watch.files.some(({ path, before }) => {
    try {
      return statSync(path).mtimeMs + clockLead > saveDue;
    } catch {
      return before.side.kind !== 'absent';
    }
  });
}
