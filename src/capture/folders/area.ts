import type { FileMode, UnknownReason } from '../../protocol/extensions';
import type { Store } from '../../store/paths';

/** One checkout, or one folder without git, as it was when a call began. Nested repositories are areas too. */
export interface Area {
  root: string;
  /** The file in the area's snapshot folder that lists the kept files. */
  manifest: string;
  /** A linked worktree is a copy, so its removal changes nobody's files. */
  worktree?: boolean;
  /** Missing for a folder that was walked. */
  git?: GitMark;
}

/** Git holds the files that were clean. This is what it takes to get them back, and to see what git did since. */
export interface GitMark {
  /** Null before the first commit. */
  head: string | null;
  /** The modes that files on disk have as git says. */
  modes: FileMode[];
  /** Where git converts files: our copy of the index, which knows each clean file's size on disk. */
  index?: string;
  reflogSize: number;
  stash: string | null;
}

/** What watching folders needs from the hook that runs it. */
export interface FolderRules {
  store: Store;
  env: NodeJS.ProcessEnv;
  /** Never scanned, nor is any folder above it. */
  home: string;
  maxFileBytes: number;
  isSecret(path: string): boolean;
  /** Changes whenever `isSecret` would give other answers. */
  secretsVersion: string;
  withhold(path: string): UnknownReason | undefined;
  budgetMs: number;
  timeLeft(): number;
}

/** Why a folder could not be observed. The message is shown as the reason of an unknown change. */
export class Gap extends Error {}

export const MOST_FILES = 20_000;

export function checkTime(rules: FolderRules): void {
  if (rules.timeLeft() <= 0) throw outOfTime(rules);
}

export const outOfTime = ({ budgetMs }: FolderRules): Gap =>
  new Gap(`The time budget of ${budgetMs} ms ran out`);
