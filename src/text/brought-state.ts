/** `brought-lines.ts` for whole file states, which may be absent, unknown or binary. */
import {
  bytesIn,
  bytesOrEmpty,
  changedMode,
  type FileState,
  isLink,
  isSameState,
  type Known,
} from '../model/file-state';
import { type Certainty, type TextChange, withBroughtLines } from './brought-lines';
import { isBinary, withCrlf } from './lines';

export interface StateChange {
  before: FileState;
  after: FileState;
}

/** Whether the file on disk holds the blob, with or without CRLF endings. Undefined if either's contents are unknown. */
export function holdsBlob(disk: FileState, blob: FileState): boolean | undefined {
  if (disk.kind === 'absent' || blob.kind === 'absent') return disk.kind === blob.kind;
  const [found, stored] = [bytesIn(disk), bytesIn(blob)];
  return found && stored && (found.equals(stored) || found.equals(withCrlf(stored)));
}

export const hasLines = (state: FileState): state is Known<FileState> =>
  state.kind === 'absent' || (state.kind === 'bytes' && !isLink(state) && !isBinary(state.bytes));

const modeIn = (state: FileState) => (state.kind === 'absent' ? undefined : state.mode);

/** The state between git's part of the observed change and the command's own. It is `before` if git had no part. */
export function stateAfterGit(observed: StateChange, gits: StateChange, certainty: Certainty): FileState {
  const { before, after } = observed;
  const holds = (disk: FileState, blob: FileState): boolean =>
    holdsBlob(disk, blob) ?? certainty !== 'possible';
  const mode = changedMode(modeIn(gits.before), modeIn(gits.after)) ?? modeIn(before) ?? modeIn(gits.after);
  const withBytes = (bytes: Buffer): FileState => {
    const state: FileState = { kind: 'bytes', bytes, mode };
    return [before, after].find((side) => isSameState(side, state)) ?? state;
  };

  // A file that was missing has nothing that git could have merged with.
  if (holds(before, gits.before) || (before.kind === 'absent' && certainty !== 'possible')) {
    if (holds(after, gits.after)) return after.kind === 'bytes' ? withBytes(after.bytes) : after;
    const isText = [before, after, gits.before, gits.after].every(hasLines) && before.kind === 'bytes';
    if (certainty === 'certain' && !isText && gits.after.kind !== 'unknown') return gits.after;
  }
  if (!hasLines(before) || !hasLines(after) || !hasLines(gits.before) || !hasLines(gits.after)) return before;
  const bytes = withBroughtLines(
    { before: bytesOrEmpty(before), after: bytesOrEmpty(after) },
    { before: bytesOrEmpty(gits.before), after: bytesOrEmpty(gits.after) },
    certainty,
  );
  if (bytes.equals(bytesOrEmpty(before))) return before;
  if (gits.after.kind !== 'absent') return withBytes(bytes);
  // If a removed file held more than git had of it, all of it counts as destroyed, so that it comes back whole.
  return bytes.length === 0 ? gits.after : before;
}

/** `before` with a part of the change to `after`, which `part` picks from the two texts. */
export function statePartlyChanged(
  { before, after }: StateChange,
  part: (observed: TextChange) => Buffer,
): FileState {
  if (after.kind !== 'bytes' || !hasLines(before) || !hasLines(after)) return before;
  const bytes = part({ before: bytesOrEmpty(before), after: after.bytes });
  if (bytes.equals(bytesOrEmpty(before))) return before;
  return bytes.equals(after.bytes) ? after : { kind: 'bytes', bytes, mode: after.mode };
}
