/**
 * What an edit that failed has written. Most often nothing: it fails because somebody changed the file while it waited.
 * But a patch may stop after some of its files, and a write may be cut off.
 */
import type { EditAccount, FileAccount } from '../model/edit-account';
import { bytesIn, type FileState } from '../model/file-state';
import { type PathWatch, stateAtStart } from '../model/watch';
import { decode } from '../text/decoded-file';
import { holdsEdit } from '../text/locate-edit';
import { applyReplacements, plain, withFinalNewline } from '../text/replacements';
import { type AccountedChange, correctByAccount } from './edit-account';
import { realPathOf } from './real-path';
import type { CaptureRules, FoundChange } from './watch-paths';

/** `unknown`: the account or the file's contents say too little to tell. */
type Progress = 'done' | 'cut off' | 'not done' | 'unknown';

/** `account` is what the tool was asked to do. A change in which none of that is found is left out. */
export function changesOfFailedEdit(
  changes: FoundChange[],
  account: EditAccount,
  watch: PathWatch,
  rules: CaptureRules,
): AccountedChange[] {
  const starts = new Map(watch.files.map((file) => [file.path, stateAtStart(file)]));
  const ends = new Map(changes.map(({ path, after }) => [path, after]));
  const files = account.map((file) => {
    const path = realPathOf(file.path);
    const source = file.kind === 'replacements' && file.from !== undefined ? realPathOf(file.from) : path;
    const end = ends.get(path);
    return {
      file,
      paths: [path, source],
      progress: end ? progressOf(file, starts.get(source), end) : 'not done',
    };
  });
  // A tool that failed has not said what it found, so only replacements can correct a "before".
  const located = files.filter(({ file, progress }) => progress === 'done' && file.kind === 'replacements');
  const undone = files.filter(({ progress }) => progress === 'not done');
  const settled = new Set([...located, ...undone].flatMap(({ paths }) => paths));
  const locatedAccount = located.map(({ file }) => file);
  return [
    ...correctByAccount(changes, locatedAccount, watch, rules, () => false),
    ...changes
      .filter(({ path }) => !settled.has(path))
      .map((change) => ({ change, isExact: true, hasWaited: false })),
  ];
}

function progressOf(file: FileAccount, start: FileState | undefined, end: FileState): Progress {
  if (file.kind === 'existed') return end.kind === 'absent' ? 'done' : 'not done';
  if (file.kind === 'original') return 'unknown';
  if (file.kind !== 'replacements' && file.text === undefined) return 'unknown';
  if (end.kind !== 'bytes') return end.kind === 'absent' ? 'not done' : 'unknown';
  const { text } = decode(end.bytes);
  if (file.kind !== 'replacements') return progressTowards(plain(file.text ?? ''), text);

  const watched = start && bytesIn(start);
  if (!watched) return start?.kind === 'absent' ? 'not done' : 'unknown';
  const before = decode(watched).text;
  if (holdsEdit(before, file.replacements, text)) return 'done';
  const result = applyReplacements(before, file.replacements);
  return result === undefined ? 'not done' : progressTowards(result, text);
}

function progressTowards(result: string, text: string): Progress {
  if (withFinalNewline(text) === withFinalNewline(result)) return 'done';
  // A text that ends with a whole line is more likely somebody's removal of the lines after it.
  return result.startsWith(text) && !text.endsWith('\n') ? 'cut off' : 'not done';
}
