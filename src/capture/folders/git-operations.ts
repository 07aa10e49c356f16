/** Tells what a checkout, pull, rebase or stash did from what the command wrote itself, by git's own logs. */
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
  /** Commits, or null for nothing. */
  from: string | null;
  to: string | null;
  /** It may also put files back that the two commits agree on. */
  restores: boolean;
}

const headLog = (git: Git): string => join(git.folder, 'logs', 'HEAD');
const stashLog = (git: Git): string => join(git.commonFolder, 'logs', 'refs', 'stash');
const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

function entriesOf(log: string, bytes: number): LoggedOperation[] {
  const text = bytes > 0 ? readTail(log, bytes).toString() : '';
  const commit = (id: string | undefined): string | null => (id === undefined || /^0+$/.test(id) ? null : id);
  return [
    ...text.matchAll(/^([0-9a-f]{40,}) ([0-9a-f]{40,}) [^\t\n]*\t?(?:initial )?([\w-]*)( \(continue\))?/gm),
  ].map(([, from, to, name = '', continues]) => ({
    // Going on after a conflict commits what the command itself resolved.
    name: continues ? 'commit' : name,
    from: commit(from),
    to: commit(to),
    restores: name === 'reset',
  }));
}

const stashes = (git: Git): (string | null)[] =>
  entriesOf(stashLog(git), sizeOf(stashLog(git))).map(({ to }) => to);

export function markLogs(git: Git): Pick<GitMark, 'reflogSize' | 'stash'> {
  return { reflogSize: sizeOf(headLog(git)), stash: stashes(git).at(-1) ?? null };
}

export const firstCommitVisited = (git: Git): string | null | undefined =>
  entriesOf(headLog(git), sizeOf(headLog(git)))[0]?.to;

const MOVES_FILES = new Set([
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

/** In order. Entries with no commit between them are one operation, as the many of a rebase are. */
function operationsSince(git: Git, mark: GitMark): LoggedOperation[] {
  const operations: LoggedOperation[] = [];
  let open: LoggedOperation | undefined;
  for (const entry of entriesOf(headLog(git), sizeOf(headLog(git)) - mark.reflogSize)) {
    if (!MOVES_FILES.has(entry.name)) open = undefined;
    else if (!open) operations.push((open = entry));
    else
      Object.assign(open, {
        to: entry.to,
        name: open.name === 'reset' ? entry.name : open.name,
        restores: open.restores || entry.restores,
      });
  }

  const now = stashes(git);
  const top = now.at(-1) ?? null;
  if (top === mark.stash) return operations;
  const wasPopped = mark.stash !== null && !now.includes(mark.stash);
  const stash = (wasPopped ? mark.stash : top) ?? '';
  const [, base = null, , untracked] = git
    .bytes(['rev-list', '--parents', '-n1', stash])
    .toString()
    .trim()
    .split(' ');
  const named = (from: string | null, to: string | null): LoggedOperation => ({
    name: 'stash',
    from,
    to,
    restores: false,
  });
  if (wasPopped) return [...operations, named(base, stash), ...(untracked ? [named(null, untracked)] : [])];
  // Pushing a stash is logged as a reset.
  for (const operation of operations) if (operation.name === 'reset') operation.name = 'stash';
  return [...operations, named(stash, base), ...(untracked ? [named(untracked, null)] : [])];
}

/** A blob with the line endings that its file has on disk. */
function inStyleOf(state: FileState, model: FileState): FileState {
  return state.kind === 'bytes' && !state.bytes.includes(0) && bytesIn(model)?.includes('\r\n')
    ? { ...state, bytes: withCrlf(state.bytes) }
    : state;
}

/** Whether a file on disk is a blob as git would write it. One that we may not read is taken to be. */
function matches(disk: FileState, blob: FileState): boolean {
  if (disk.kind === 'absent' || blob.kind === 'absent') return disk.kind === blob.kind;
  const [found, stored] = [bytesIn(disk), bytesIn(blob)];
  return !found || !stored || found.equals(stored) || found.equals(withCrlf(stored));
}

/** What git's logs and trees say about one file in one operation. */
interface Passage {
  gitOperation: string;
  /** Undefined where only a whole change may be the operation's. */
  start: FileState | undefined;
  result: FileState;
  /** The command committed, or git did something else, before this operation. */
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
    const open = changes.filter((change) => !explained.has(change));
    const passages = passagesOf(git, mark, operation, open, allowance);
    for (const change of open) {
      const passage = passages.get(change.name);
      const pieces = passage && split(change, passage);
      if (pieces) explained.set(change, pieces);
    }
  }
  return changes.flatMap((change) => explained.get(change) ?? change);
}

function passagesOf(
  git: Git,
  mark: GitMark,
  operation: LoggedOperation,
  changes: AreaChange[],
  allowance: Allowance,
): Map<string, Passage> {
  type Tree = Map<string, TreeFile>;
  const names = changes.map(({ name }) => name);
  const afterCommit = operation.from !== mark.head;
  const [from, to] = [git.tree(operation.from, names), git.tree(operation.to, names)];
  const original = operation.restores && afterCommit ? git.tree(mark.head, names) : from;
  const differs = (name: string, a: Tree, b: Tree): boolean =>
    a.get(name)?.id !== b.get(name)?.id || a.get(name)?.mode !== b.get(name)?.mode;
  // What the command committed before a reset is still its own, and so is what we cannot hold against the commit.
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
  // A reset need not touch the files, so the states that it passed through may never have been on disk.
  const startOf = operation.restores || operation.name === 'stash' ? undefined : read(from);
  const common = { gitOperation: operation.name, afterCommit, converts: mark.index !== undefined };
  return new Map(
    touched.map((name) => [name, { ...common, start: startOf?.(name), result: resultOf(name) }]),
  );
}

function split(
  change: AreaChange,
  { gitOperation, start, result, afterCommit, converts }: Passage,
): AreaChange[] | undefined {
  const { name, before, after } = change;
  const endsOnResult = matches(after, result);
  const whole = endsOnResult ? [{ ...change, gitOperation }] : undefined;
  if (start === undefined) return whole;
  const beginsOnStart = matches(before, start);
  // A file that was dirty is merged by git into something that no commit holds.
  if (beginsOnStart ? endsOnResult : !afterCommit) return whole;
  const onDisk = (blob: FileState): FileState =>
    converts ? inStyleOf(blob, before.kind === 'absent' ? after : before) : blob;
  const first = beginsOnStart ? before : onDisk(start);
  const last = endsOnResult ? after : onDisk(result);
  return [
    ...(beginsOnStart ? [] : [{ name, before, after: first }]),
    { name, before: first, after: last, gitOperation },
    ...(endsOnResult ? [] : [{ name, before: last, after }]),
  ];
}
