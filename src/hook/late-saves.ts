/** An agent that edits through the editor's buffers may report success before the file is saved. */
import { statSync } from 'node:fs';
import type { OpenCall } from '../capture/open-calls';
import { type CaptureRules, findChanges } from '../capture/watch';

/** After this, a change may as well be someone else's, made to a file that the edit left as it was. */
const SAVE_DELAY_MS = 10_000;

export const saveDeadline = (reported: Date): number => reported.getTime() + SAVE_DELAY_MS;

/** Whether every file of the edit has changed. A new one is created empty and filled afterwards. */
export function isSaved({ watch }: OpenCall, rules: CaptureRules): boolean {
  if (watch?.kind !== 'paths') return true;
  const written = findChanges(watch, [], rules).filter(
    ({ before, after }) => !(before.kind === 'absent' && after.kind === 'bytes' && after.base64 === ''),
  );
  return written.length === watch.files.length;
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
