/** Cuts one file's change into git's pieces and the call's own. Git's come first, so the call's can be taken back alone. */
import { bytesOrEmpty, ABSENT, changedMode, type FileState, isSameState } from '../../model/file-state';
import {
  hasLines,
  holdsBlob,
  stateAfterGit,
  type StateChange,
  statePartlyChanged,
} from '../../text/brought-state';
import { withNewConflicts, withoutOldConflicts } from '../../text/brought-lines';
import { linesOf } from '../../text/lines';
import { mergeLines } from '../../text/merge';
import type { AreaChange } from '../folders/area';
import type { FileInCall } from './changed-files';
import type { Source } from './sources';

/** A source, with what each of its spans does to one file. */
export interface SourceOfFile {
  source: Source;
  changes: StateChange[];
}

export function splitFile(file: FileInCall, sources: SourceOfFile[]): AreaChange[] {
  const { earlier, after } = file;
  const pieces: Omit<AreaChange, 'name'>[] = [];
  let state = file.before;
  const goTo = (next: FileState, gitOperation?: string): void => {
    if (next === state || isSameState(next, state)) return;
    const last = pieces.at(-1);
    if (last && last.gitOperation === gitOperation) last.after = next;
    else pieces.push({ before: state, after: next, ...(gitOperation && { gitOperation }) });
    state = next;
  };

  const committed = sources.find(({ source }) => source.kind === 'left')?.changes[0]?.before;
  for (const { source, changes } of sources) {
    if (source.kind === 'aborted')
      goTo(statePartlyChanged({ before: state, after }, withoutOldConflicts), source.operation);
    for (const [index, change] of merged(changes).entries()) {
      // A clean file that the call committed before it left the branch went through that commit.
      const isOnTheWay =
        committed && source.kind === 'head' && index === 0 && holdsBlob(state, change.before);
      if (isOnTheWay) goTo(committed);
      const gits = isOnTheWay ? { before: committed, after: change.after } : change;
      if (source.kind === 'dropped' && hasNoPlace(gits, { before: state, after })) continue;
      goTo(stateAfterGit({ before: state, after }, gits, source.certainty), source.operation);
    }
  }
  const [surest] = [...sources.filter(({ source }) => source.certainty !== 'possible').slice(-1), ...sources];
  if (surest) goTo(statePartlyChanged({ before: state, after }, withNewConflicts), surest.source.operation);
  const renamedBy = file.isRenamedByGit ? (pieces[0]?.gitOperation ?? surest?.source.operation) : undefined;

  const isUnsplit = pieces.every(({ gitOperation }) => !gitOperation) || isSameState(state, file.before);
  if (isUnsplit) [pieces.length, state] = [0, file.before];
  const named = (name: string): AreaChange[] => pieces.map((piece) => ({ name, ...piece }));
  if (!earlier) {
    goTo(after);
    return named(file.name);
  }
  if (renamedBy === undefined)
    return [
      ...named(earlier.name),
      { ...earlier, before: state },
      { name: file.name, before: ABSENT, after },
    ];
  const moved = { name: file.name, before: ABSENT, after: state, gitOperation: renamedBy };
  const rest = isSameState(state, after) ? [] : [{ name: file.name, before: state, after }];
  return [{ ...earlier, gitOperation: renamedBy }, moved, ...rest];
}

/** Joins consecutive changes into one, except where they conflict. */
function merged(changes: StateChange[]): StateChange[] {
  const joined: StateChange[] = [];
  for (const change of changes) {
    const last = joined.at(-1);
    const after = last && applied(change, last.after);
    if (last && after) last.after = after;
    else joined.push({ ...change });
  }
  return joined.filter(({ before, after }) => !isSameState(before, after));
}

function applied({ before, after }: StateChange, to: FileState): FileState | undefined {
  if (holdsBlob(to, before) !== false || holdsBlob(to, after)) return after;
  if (to.kind !== 'bytes' || before.kind !== 'bytes' || after.kind !== 'bytes') return undefined;
  const bytes = mergeLines(before.bytes, to.bytes, after.bytes);
  return bytes && { kind: 'bytes', bytes, mode: changedMode(before.mode, after.mode) ?? to.mode };
}

/** Whether a stash's change cannot come back: its file is gone, or has all its lines already, wherever they have moved. */
function hasNoPlace(stashed: StateChange, { before, after }: StateChange): boolean {
  if (before.kind === 'absent') return after.kind === 'absent' && stashed.before.kind !== 'absent';
  const linesIn = (state: FileState): string[] => (hasLines(state) ? linesOf(bytesOrEmpty(state)) : []);
  const [old, present] = [new Set(linesIn(stashed.before)), new Set(linesIn(before))];
  const added = linesIn(stashed.after).filter((line) => !old.has(line));
  return added.length > 0 && added.every((line) => present.has(line));
}
