/** Tells what a checkout, pull, rebase or stash did from what the command wrote itself, by git's own logs. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { readTail } from '../regular-file';
import type { GitMark } from './area';
import { readTreeFiles } from './clean-files';
import type { Git } from './git';
import { bytesIn, withCrlf, type Allowance, type State, type Step } from './state';

interface Operation {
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

function entriesOf(log: string, bytes: number): Operation[] {
  const text = bytes > 0 ? readTail(log, bytes).toString() : '';
  const commit = (id: string | undefined): string | null => (id === undefined || /^0+$/.test(id) ? null : id);
  return [...text.matchAll(/^([0-9a-f]{40,}) ([0-9a-f]{40,}) [^\t\n]*\t?(?:initial )?([\w-]*)/gm)].map(
    ([, from, to, name = '']) => ({
      name,
      from: commit(from),
      to: commit(to),
      restores: name === 'reset',
    }),
  );
}

const stashes = (git: Git): (string | null)[] =>
  entriesOf(stashLog(git), sizeOf(stashLog(git))).map(({ to }) => to);

export function markLogs(git: Git): Pick<GitMark, 'reflogSize' | 'stash'> {
  return { reflogSize: sizeOf(headLog(git)), stash: stashes(git).at(-1) ?? null };
}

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
function operationsSince(git: Git, mark: GitMark): Operation[] {
  const operations: Operation[] = [];
  let open: Operation | undefined;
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
  const named = (from: string | null, to: string | null): Operation => ({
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

const inStyleOf = (state: State, model: State): State => {
  const bytes = bytesIn(state);
  return state && bytes && !bytes.includes(0) && bytesIn(model)?.includes('\r\n')
    ? { ...state, contents: withCrlf(bytes) }
    : state;
};

/** Whether a file on disk is a blob as git would write it. One that we may not read is taken to be. */
function matches(disk: State, blob: State): boolean {
  if (!disk || !blob) return disk === blob;
  const [found, stored] = [bytesIn(disk), bytesIn(blob)];
  return !found || !stored || found.equals(stored) || found.equals(withCrlf(stored));
}

/** Marks the steps that git operations made, and splits a step that is partly the command's own. */
export function withGitOperations(git: Git, mark: GitMark, steps: Step[], allowance: Allowance): Step[] {
  const operations = steps.length > 0 ? operationsSince(git, mark) : [];
  const explained = new Map<Step, Step[]>();
  for (const operation of operations.toReversed()) {
    const open = steps.filter((step) => !explained.has(step));
    const names = open.map(({ name }) => name);
    const [from, to] = [git.tree(operation.from, names), git.tree(operation.to, names)];
    const differs = (name: string): boolean =>
      from.get(name)?.id !== to.get(name)?.id || from.get(name)?.mode !== to.get(name)?.mode;
    const touched = new Set(names.filter((name) => differs(name) || (operation.restores && to.has(name))));
    const read = (tree: typeof to): Map<string, State> =>
      readTreeFiles(git, new Map([...tree].filter(([name]) => touched.has(name))), mark, allowance);
    const results = read(to);
    // A reset need not touch the files, so the states that it passed through may never have been on disk.
    const starts = operation.restores || operation.name === 'stash' ? undefined : read(from);
    for (const step of open.filter(({ name }) => touched.has(name))) {
      const start = starts && (starts.get(step.name) ?? null);
      const parts = split(
        step,
        operation,
        start,
        results.get(step.name) ?? null,
        operation.from !== mark.head,
      );
      if (parts) explained.set(step, parts);
    }
  }
  return steps.flatMap((step) => explained.get(step) ?? step);
}

/** `start` is undefined where only a whole step may be the operation's. */
function split(
  step: Step,
  operation: Operation,
  start: State | undefined,
  result: State,
  afterCommit: boolean,
): Step[] | undefined {
  const { name, before, after } = step;
  const gitOperation = operation.name;
  const endsOnResult = matches(after, result);
  if (start === undefined || (matches(before, start) && endsOnResult))
    return endsOnResult ? [{ ...step, gitOperation }] : undefined;
  // A file that was dirty is merged by git into something that no commit holds.
  if (!matches(before, start) && !afterCommit) return endsOnResult ? [{ ...step, gitOperation }] : undefined;
  const first = matches(before, start) ? before : inStyleOf(start, before);
  const last = endsOnResult ? after : inStyleOf(result, before ?? after);
  return [
    ...(first === before ? [] : [{ name, before, after: first }]),
    { name, before: first, after: last, gitOperation },
    ...(last === after ? [] : [{ name, before: last, after }]),
  ];
}
