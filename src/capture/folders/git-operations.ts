/** Uses git's reflogs to separate what a checkout, pull, rebase or stash changed from what the command wrote itself. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { ABSENT, bytesIn, type FileState, unknownState } from '../../model/file-state';
import type { GitMark } from '../../model/watch';
import { withCrlf } from '../../text/lines';
import { readTail } from '../regular-file';
import { Allowance } from './allowance';
import type { AreaChange } from './area';
import { readTreeFiles } from './clean-files';
import type { Git, TreeFile } from './git';
import { filteredFiles } from './git-settings';

interface LoggedOperation {
  name: string;
  /** The commits that the operation went from and to. Null stands for an empty tree. */
  from: string | null;
  to: string | null;
  /** True for a reset, which may also restore files that are the same in both commits. */
  restores: boolean;
}

const headLog = (git: Git): string => join(git.folder, 'logs', 'HEAD');
const stashLog = (git: Git): string => join(git.commonFolder, 'logs', 'refs', 'stash');
const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

function readReflogTail(log: string, bytes: number): LoggedOperation[] {
  const text = bytes > 0 ? readTail(log, bytes).toString() : '';
  const commit = (id: string | undefined): string | null => (id === undefined || /^0+$/.test(id) ? null : id);
  return [
    ...text.matchAll(/^([0-9a-f]{40,}) ([0-9a-f]{40,}) [^\t\n]*\t?(?:initial )?([\w-]*)( \(continue\))?/gm),
  ].map(([, from, to, name = '', continues]) => ({
    // A `--continue` commits the conflicts that the command itself resolved, so it counts as a commit.
    name: continues ? 'commit' : name,
    from: commit(from),
    to: commit(to),
    restores: name === 'reset',
  }));
}

const stashes = (git: Git): (string | null)[] =>
  readReflogTail(stashLog(git), sizeOf(stashLog(git))).map(({ to }) => to);

export function markLogs(git: Git): Pick<GitMark, 'reflogSize' | 'stash'> {
  return { reflogSize: sizeOf(headLog(git)), stash: stashes(git).at(-1) ?? null };
}

export const firstCommitVisited = (git: Git): string | null | undefined =>
  readReflogTail(headLog(git), sizeOf(headLog(git)))[0]?.to;

const OPERATIONS_THAT_WRITE_FILES = new Set([
  'checkout',
  'pull',
  'merge',
  'rebase',
  'reset',
  'cherry-pick',
  'revert',
  'am',
  'clone',
]);

/**
 * The operations since the call began, oldest first. Reflog entries with no commit between them, such as the many of a
 * rebase, are joined into one operation.
 */
function operationsSince(git: Git, mark: GitMark): LoggedOperation[] {
  const operations: LoggedOperation[] = [];
  let current: LoggedOperation | undefined;
  for (const entry of readReflogTail(headLog(git), sizeOf(headLog(git)) - mark.reflogSize)) {
    if (!OPERATIONS_THAT_WRITE_FILES.has(entry.name)) current = undefined;
    else if (!current) operations.push((current = entry));
    else
      Object.assign(current, {
        to: entry.to,
        name: current.name === 'reset' ? entry.name : current.name,
        restores: current.restores || entry.restores,
      });
  }

  const currentStashes = stashes(git);
  const top = currentStashes.at(-1) ?? null;
  if (top === mark.stash) return operations;
  const wasPopped = mark.stash !== null && !currentStashes.includes(mark.stash);
  const stash = (wasPopped ? mark.stash : top) ?? '';
  const [, base = null, , untracked] = git
    .bytes(['rev-list', '--parents', '-n1', stash])
    .toString()
    .trim()
    .split(' ');
  const stashOperation = (from: string | null, to: string | null): LoggedOperation => ({
    name: 'stash',
    from,
    to,
    restores: false,
  });
  if (wasPopped)
    return [
      ...operations,
      stashOperation(base, stash),
      ...(untracked ? [stashOperation(null, untracked)] : []),
    ];
  // Pushing a stash is logged as a reset.
  for (const operation of operations) if (operation.name === 'reset') operation.name = 'stash';
  return [
    ...operations,
    stashOperation(stash, base),
    ...(untracked ? [stashOperation(untracked, null)] : []),
  ];
}

/** Gives a text blob CRLF line endings if the file on disk has them. */
function withLineEndingsOf(state: FileState, onDisk: FileState): FileState {
  return state.kind === 'bytes' && !state.bytes.includes(0) && bytesIn(onDisk)?.includes('\r\n')
    ? { ...state, bytes: withCrlf(state.bytes) }
    : state;
}

/** Whether the file on disk holds the blob, with or without CRLF endings. Unknown contents count as a match. */
function holdsBlob(disk: FileState, blob: FileState): boolean {
  if (disk.kind === 'absent' || blob.kind === 'absent') return disk.kind === blob.kind;
  const [found, stored] = [bytesIn(disk), bytesIn(blob)];
  return !found || !stored || found.equals(stored) || found.equals(withCrlf(stored));
}

/** What git's logs and trees say about one file in one operation. */
interface FileInOperation {
  gitOperation: string;
  /** The file before the operation. Undefined for a reset or a stash, which is given a whole change or none of it. */
  start: FileState | undefined;
  result: FileState;
  /** HEAD had already moved during the call, by a commit or another operation, when this operation began. */
  afterCommit: boolean;
  converts: boolean;
}

/** Marks the changes that git operations made, and splits a change that is partly the command's own. */
export function withGitOperations(
  git: Git,
  mark: GitMark,
  changes: AreaChange[],
  allowance: Allowance,
): AreaChange[] {
  const operations = changes.length > 0 ? operationsSince(git, mark) : [];
  const explained = new Map<AreaChange, AreaChange[]>();
  for (const operation of operations.toReversed()) {
    const unexplained = changes.filter((change) => !explained.has(change));
    const files = filesInOperation(git, mark, operation, unexplained, allowance);
    for (const change of unexplained) {
      const file = files.get(change.name);
      const pieces = file && splitChange(change, file);
      if (pieces) explained.set(change, pieces);
    }
  }
  return changes.flatMap((change) => explained.get(change) ?? change);
}

function filesInOperation(
  git: Git,
  mark: GitMark,
  operation: LoggedOperation,
  changes: AreaChange[],
  allowance: Allowance,
): Map<string, FileInOperation> {
  type Tree = Map<string, TreeFile>;
  const names = changes.map(({ name }) => name);
  const afterCommit = operation.from !== mark.head;
  const [from, to] = [git.tree(operation.from, names), git.tree(operation.to, names)];
  const original = operation.restores && afterCommit ? git.tree(mark.head, names) : from;
  const differs = (name: string, a: Tree, b: Tree): boolean =>
    a.get(name)?.id !== b.get(name)?.id || a.get(name)?.mode !== b.get(name)?.mode;
  // A file counts as restored by a reset only if the reset's target has it as HEAD had it when the call began, and we
  // have its bytes to compare. What the command committed before the reset stays the command's own.
  const isRestored = ({ name, after }: AreaChange): boolean =>
    operation.restores && to.has(name) && !differs(name, original, to) && bytesIn(after) !== undefined;
  const touched = changes
    .filter((change) => differs(change.name, from, to) || isRestored(change))
    .map(({ name }) => name);

  const filtered = filteredFiles(git, touched);
  const readable = new Set(touched.filter((name) => !filtered.has(name)));
  const read = (tree: Tree): ((name: string) => FileState) => {
    const states = readTreeFiles(
      git,
      new Map([...tree].filter(([name]) => readable.has(name))),
      mark,
      allowance,
    );
    return (name) => states.get(name) ?? (tree.has(name) ? unknownState('not-captured') : ABSENT);
  };
  const resultOf = read(to);
  // A reset need not touch the files, so the commit that it started from may never have been on disk.
  const startOf = operation.restores || operation.name === 'stash' ? undefined : read(from);
  const common = { gitOperation: operation.name, afterCommit, converts: mark.index !== undefined };
  return new Map(
    touched.map((name) => [name, { ...common, start: startOf?.(name), result: resultOf(name) }]),
  );
}

/**
 * Splits a change into the command's work before the operation, the operation's, and the command's after it. Undefined
 * if none of the change can be given to the operation.
 */
function splitChange(
  change: AreaChange,
  { gitOperation, start, result, afterCommit, converts }: FileInOperation,
): AreaChange[] | undefined {
  const { name, before, after } = change;
  const endsOnResult = holdsBlob(after, result);
  const whole = endsOnResult ? [{ ...change, gitOperation }] : undefined;
  if (start === undefined) return whole;
  const beginsOnStart = holdsBlob(before, start);
  // No split is needed if the operation explains the whole change. None is possible if the file was already dirty,
  // because git merges it into something that no commit holds.
  if (beginsOnStart ? endsOnResult : !afterCommit) return whole;
  const onDisk = (blob: FileState): FileState =>
    converts ? withLineEndingsOf(blob, before.kind === 'absent' ? after : before) : blob;
  const first = beginsOnStart ? before : onDisk(start);
  const last = endsOnResult ? after : onDisk(result);
  return [
    ...(beginsOnStart ? [] : [{ name, before, after: first }]),
    { name, before: first, after: last, gitOperation },
    ...(endsOnResult ? [] : [{ name, before: last, after }]),
  ];
}
