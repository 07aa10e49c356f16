/** Reads reflogs, which git keeps in files, in a reftable, or not at all. Reading a file spares the hook a process. */
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Git, GitUnusable } from '../folders/git';
import { readTail } from '../regular-file';

export interface ReflogEntry {
  /** The git command, such as `checkout` or `commit`. */
  command: string;
  /** What it did in particular, such as `amend` or `pick`. */
  step: string;
  commit: string;
  /** The entry made its commit, rather than moving to one that was there. */
  createsCommit: boolean;
}

const usesReftable = (git: Git): boolean => existsSync(join(git.commonFolder, 'reftable'));
const headLog = (git: Git): string => join(git.folder, 'logs', 'HEAD');
const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;

/** The lines of a command that fails if the ref it names does not exist. */
export function linesIfAny(git: Git, args: string[]): string[] {
  try {
    return git.lines(args);
  } catch (error) {
    if (error instanceof GitUnusable) return [];
    throw error;
  }
}

/** Such as `pull --rebase origin (pick): Fix the parser`. Before version 2.26, a rebase left out the step. */
const MESSAGE = /^(?:initial )?([\w-]*)[^:(]*(?:\(([\w-]+)\))?[^:]*:? ?(.*)/;
const MAY_COMMIT = /^(cherry-pick|revert|am|merge|pull|rebase)$/;
const MOVING_STEP = /^(start|finish|abort|reset)$/;
const MOVING_DETAIL = /^([Ff]ast-forward( \(.*\))?|checkout \S+|returning to \S+|updating HEAD|)$/;

function entryOf(commit: string, message: string): ReflogEntry {
  const [, command = '', step = '', detail = ''] = MESSAGE.exec(message) ?? [];
  const createsCommit =
    command === 'commit' ||
    (MAY_COMMIT.test(command) && !MOVING_STEP.test(step) && !MOVING_DETAIL.test(detail));
  return { command, step, commit, createsCommit };
}

function entriesInFile(path: string, bytes: number): ReflogEntry[] {
  const text = bytes > 0 ? readTail(path, bytes).toString() : '';
  return [...text.matchAll(/^[0-9a-f]{40,} ([0-9a-f]{40,}) [^\t\n]*\t?(.*)/gm)].map(
    ([, commit = '', message = '']) => entryOf(commit, message),
  );
}

/** A number that grows with HEAD's reflog. Zero if there is none. */
export function reflogSize(git: Git): number {
  if (!usesReftable(git)) return sizeOf(headLog(git));
  return Number(linesIfAny(git, ['rev-list', '--walk-reflogs', '--count', 'HEAD', '--'])[0] ?? 0);
}

/** The entries of HEAD's reflog since it had this size, oldest first. */
export function reflogSince(git: Git, size: number): ReflogEntry[] {
  const growth = reflogSize(git) - size;
  if (!usesReftable(git) || growth <= 0) return entriesInFile(headLog(git), growth);
  return git
    .lines(['log', '--walk-reflogs', '--no-show-signature', `-n${growth}`, '--format=%H %gs', 'HEAD', '--'])
    .map((line) => entryOf(line.slice(0, line.indexOf(' ')), line.slice(line.indexOf(' ') + 1)))
    .reverse();
}

/** The commit that a new worktree began with, if its reflog says. */
export const firstCommitVisited = (git: Git): string | undefined => reflogSince(git, 0)[0]?.commit;

/** Oldest first. The list of stashes is a reflog, which git keeps even when all others are off. */
export function listedStashes(git: Git): string[] {
  if (usesReftable(git)) return linesIfAny(git, ['rev-list', '--walk-reflogs', 'refs/stash', '--']).reverse();
  const path = join(git.commonFolder, 'logs', 'refs', 'stash');
  return entriesInFile(path, sizeOf(path)).map(({ commit }) => commit);
}
