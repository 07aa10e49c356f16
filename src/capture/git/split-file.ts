/** Cuts one file's change into git's pieces and the call's own. */
import {
  ABSENT,
  bytesIn,
  bytesOrEmpty,
  changedMode,
  type FileState,
  isSameState,
} from '../../model/file-state';
import { withLinesOfConflicts, withNewConflicts, withoutOldConflicts } from '../../text/brought-lines';
import { hasLines, holdsBlob, type StateChange } from '../../text/brought-state';
import { linesOf } from '../../text/lines';
import { mergeLines } from '../../text/merge';
import { type ChangePiece, ChangeSplitter } from '../../text/split-change';
import type { AreaChange } from '../folders/area';
import type { FileInCall } from './changed-files';
import type { Source } from './source';

/** A source, with what each of its spans does to one file. */
export interface SourceOfFile {
  source: Source;
  changes: StateChange[];
}

export interface VersionsInGit {
  /** As HEAD had the file when the call began. */
  committed: FileState;
  /** What git merged for a file that two sides renamed differently. It is in no commit, only in the index. */
  unmerged?: FileState;
  /** The same, merged by a stopped operation that the call gave up. */
  givenUp?: { state: FileState; by: string };
}

export function splitFile(
  file: FileInCall,
  sources: SourceOfFile[],
  { committed, unmerged, givenUp }: VersionsInGit,
): AreaChange[] {
  const splitter = new ChangeSplitter(file);
  const left = sources.find(({ source }) => source.kind === 'left')?.changes[0]?.before;
  const stashed: StateChange[] = [];
  if (givenUp) splitter.takeGits({ before: givenUp.state, after: committed }, 'likely', givenUp.by);
  // Stashing the result of a squashed merge also ends that merge, but does not take it back first.
  const isStashedAsItWas = sources.some(
    ({ source, changes: [first] }) =>
      source.kind === 'stashed' && first && holdsBlob(file.before, first.before),
  );
  for (const { source, changes } of sources) {
    const { kind, certainty, operation } = source;
    if (kind === 'aborted' && isStashedAsItWas) continue;
    if (kind === 'aborted') splitter.takePart(withoutOldConflicts, { gitOperation: operation });
    for (const [index, change] of merged(changes).entries()) {
      if (kind === 'stashed') {
        if (wasOnDisk(change, { before: splitter.state, after: file.after }))
          splitter.passThrough(change.before, (onTheWay) => {
            takeOtherStashes(onTheWay, sources);
            onTheWay.takeRestored(committed);
          });
        stashed.push({ before: change.after, after: splitter.state });
      }
      // A clean file that the call committed before it left the branch went through that commit.
      if (left && kind === 'head' && index === 0 && holdsBlob(splitter.state, change.before))
        splitter.goTo((change.before = left));
      if (kind !== 'dropped' || !hasNoPlace(change, { before: splitter.state, after: file.after }))
        splitter.takeGits(change, certainty, operation);
    }
  }
  const aborted = sources.find(({ source }) => source.kind === 'aborted')?.source;
  const atStart = bytesIn(file.before);
  if (aborted && atStart)
    splitter.takePart((rest) => withLinesOfConflicts(rest, atStart), {
      gitOperation: aborted.operation,
    });
  // A new stash may have been applied again, or popped up to a conflict.
  for (const change of stashed) splitter.takeGits(change, 'likely', 'stash');
  const surest = sources.findLast(({ source }) => source.certainty !== 'possible') ?? sources[0];
  if (unmerged)
    splitter.takeGits(
      { before: splitter.state, after: unmerged },
      'likely',
      surest?.source.operation ?? 'merge',
    );
  if (surest) splitter.takePart(withNewConflicts, { gitOperation: surest.source.operation });
  splitter.takeRestored(committed);
  return withNames(file, splitter.finish(), surest?.source.operation);
}

const linesIn = (state: FileState): string[] => (hasLines(state) ? linesOf(bytesOrEmpty(state)) : []);

/** Whether the file passed through its stashed version. A stash of chosen hunks leaves the others out, and on the disk. */
function wasOnDisk(stash: StateChange, { before, after }: StateChange): boolean {
  if (![stash.before, before, after].every(hasLines) || holdsBlob(before, stash.before)) return false;
  const [inStash, atEnd] = [new Set([stash.before, stash.after].flatMap(linesIn)), new Set(linesIn(after))];
  return linesIn(before).every((line) => inStash.has(line) || !atEnd.has(line));
}

/** What went into a new stash may have come out of an older one. */
function takeOtherStashes(splitter: ChangeSplitter, sources: SourceOfFile[]): void {
  for (const { source, changes } of sources) {
    if (source.operation !== 'stash' || source.kind === 'stashed') continue;
    for (const change of merged(changes))
      splitter.takeGits(change, source.kind ? 'likely' : 'possible', 'stash');
  }
}

/** A rename becomes the removal of one name and the creation of the other. Git's comes with git's pieces. */
function withNames(file: FileInCall, pieces: ChangePiece[], operation: string | undefined): AreaChange[] {
  const named = (name: string, some: ChangePiece[]): AreaChange[] =>
    some.map((piece) => ({ name, ...piece }));
  if (!file.earlier) return named(file.name, pieces);
  const gits = pieces.slice(0, pieces.findLastIndex(({ gitOperation }) => gitOperation) + 1);
  const own = pieces.slice(gits.length);
  const between = gits.at(-1)?.after ?? file.before;
  const renamed = ({ before, after, ...maker }: ChangePiece): AreaChange[] => [
    { name: file.earlier?.name ?? '', before, after: ABSENT, gitOperation: maker.gitOperation },
    { name: file.name, before: ABSENT, after, ...maker },
  ];
  if (file.isRenamedByGit) {
    const gitOperation = gits.at(-1)?.gitOperation ?? operation;
    return [
      ...named(file.earlier.name, gits),
      ...renamed({ before: between, after: between, gitOperation }),
      ...named(file.name, own),
    ];
  }
  const [first = { before: between, after: file.after }, ...later] = own;
  return [...named(file.earlier.name, gits), ...renamed(first), ...named(file.name, later)];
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
  const [old, present] = [new Set(linesIn(stashed.before)), new Set(linesIn(before))];
  const added = linesIn(stashed.after).filter((line) => !old.has(line));
  return added.length > 0 && added.every((line) => present.has(line));
}
