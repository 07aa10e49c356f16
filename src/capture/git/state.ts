/** The parts of a checkout's state that show afterwards what git did: stashes, stopped merges and the reflog's end. */
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { GitMark, Unfinished } from '../../model/watch';
import type { Git } from '../folders/git';
import { readHead } from '../regular-file';
import { readThese } from './commits';
import { linesIfAny, listedStashes, reflogSize } from './reflog';
import { onlyUnmergedVersions } from './span-files';

/** A mark with the call's start: `since` in milliseconds, and `time` in whole seconds like the dates of commits. */
export type TimedMark = GitMark & { since: number; time: number };

const MOST_BYTES_READ = 1024 * 1024;
const REBASE_FOLDERS = ['rebase-merge', 'rebase-apply'];

const has = (git: Git, name: string): boolean => existsSync(join(git.folder, name));

/** When git last wrote one of its own files. Zero if there is none. */
export const writtenAt = (gitFolder: string, name: string): number =>
  statSync(join(gitFolder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** The commit ids that begin a line in one of git's own files. */
export function commitsIn(git: Git, name: string): string[] {
  const text = has(git, name) ? readHead(join(git.folder, name), MOST_BYTES_READ).toString() : '';
  return [...text.matchAll(/^(?:commit )?([0-9a-f]{40,})\b/gm)].map(([, id = '']) => id);
}

/** Asks git, because a reftable holds these refs and has no file for them. */
export const commitAt = (git: Git, ref: string): string[] =>
  linesIfAny(git, ['rev-parse', '-q', '--verify', ref]);

const isRebasing = (git: Git): boolean => REBASE_FOLDERS.some((folder) => has(git, folder));

export function unfinishedOperations(git: Git): Unfinished[] {
  const commits = {
    merge: [...commitsIn(git, 'MERGE_HEAD'), ...commitsIn(git, 'SQUASH_MSG').slice(0, 1)],
    rebase: isRebasing(git) ? commitAt(git, 'REBASE_HEAD') : [],
    'cherry-pick': has(git, 'MERGE_MSG') && !isRebasing(git) ? commitAt(git, 'CHERRY_PICK_HEAD') : [],
  };
  return (['merge', 'rebase', 'cherry-pick'] as const).flatMap((operation) =>
    commits[operation].map((commit) => ({ operation, commit })),
  );
}

/** Oldest first, with the stash that `--autostash` holds aside while its operation is stopped. */
export function stashesOf(git: Git): string[] {
  return [
    ...listedStashes(git),
    ...REBASE_FOLDERS.flatMap((folder) => commitsIn(git, `${folder}/autostash`)),
    ...(has(git, 'MERGE_HEAD') ? commitAt(git, 'MERGE_AUTOSTASH') : []),
  ];
}

export function markGitState(git: Git, squashedNames: string[]): Omit<GitMark, 'head' | 'modes' | 'index'> {
  const [size, stashes] = [reflogSize(git), stashesOf(git)];
  const unfinished = unfinishedOperations(git);
  const unmerged = unfinished.length > 0 ? [...onlyUnmergedVersions(git).values()] : [];
  const rebased = REBASE_FOLDERS.flatMap((folder) => commitsIn(git, `${folder}/orig-head`));
  const tips =
    size > 0 ? [] : git.lines(['rev-list', '--no-walk', '--ignore-missing', '--all', 'ORIG_HEAD', '--']);
  return {
    reflogSize: size,
    stash: stashes.at(-1) ?? null,
    stashes,
    unfinished,
    unmerged: unmerged.filter((blob) => blob !== undefined),
    tips: [...new Set([...rebased, ...tips])],
    squashed: readThese(git, squashedNames).map(({ id }) => id),
  };
}
