/** What has become of recorded changes, as plain data that can cross to another thread or become JSON. */
import type { Scope } from './scope';

export const FATES = ['pending', 'stashed', 'committed', 'overwritten', 'undone', 'unknown'] as const;

/** A file has the first of `FATES` that fits. */
export type Fate = (typeof FATES)[number];

/** A root, as another root's row names it. */
export interface RootName {
  id: string;
  title: string;
  source: string;
  harness: string | null;
}

/** The part of a change that is not in `HEAD`. */
export interface PendingChange {
  /** The working file. It may have been renamed, or lie in another worktree. */
  path: string;
  added: number;
  removed: number;
  /** `staged`: the change is in the index, and no longer in the working file. */
  place: 'file' | 'deleted' | 'staged';
  isBinary: boolean;
  /** The lines of it that are not marked as reviewed. */
  unreviewed: LineCounts;
  /** Some of it waits, and it differs from what it was at a review. */
  isPartlyReviewed: boolean;
}

/** Uncommitted lines of others that a change took out, and that are nowhere else. */
export interface ErasedWork {
  lines: number;
  /** Who had written the first of them, and the receipt that erased it. */
  whose: RootName | 'you';
  receipt: number;
}

export interface FileFate {
  fate: Fate;
  waiting: boolean;
  /** It waits, or would if it were not marked as reviewed. */
  outstanding: boolean;
  /** An agent committed lines of it that are neither pushed nor reviewed. */
  unpushed: boolean;
  /** The full hashes of the commits that hold some of the change, oldest first. */
  commits: string[];
  overwrittenBy: RootName | null;
  pending: PendingChange | null;
  /** Null once it is reviewed or brought back. */
  erased: ErasedWork | null;
  /** The other running roots that have pending lines in the file, if this root runs too. */
  collidesWith: RootName[];
}

export const UNKNOWN_FATE: FileFate = {
  fate: 'unknown',
  waiting: false,
  outstanding: false,
  unpushed: false,
  commits: [],
  overwrittenBy: null,
  pending: null,
  erased: null,
  collidesWith: [],
};

/** What has become of a list of files. */
export interface FateTotals {
  /** How many files have each fate. */
  fates: Record<Fate, number>;
  /** The waiting files, and their pending lines that are not marked as reviewed. */
  waiting: { files: number; added: number; removed: number };
  commits: string[];
  /** How many files erased somebody's uncommitted work. */
  erasing: number;
  collisions: { path: string; other: RootName }[];
  /** Who replaced the overwritten files. */
  overwrittenBy: RootName[];
}

/** Names the left side of a pending diff: the working file without a scope's pending changes. */
export interface PendingKey extends Scope {
  /** The file's newest receipt when the diff was opened. Later changes are not taken out, and so are not shown. */
  receipt: number;
  /** What waits is taken out instead: the pending and the unpushed lines that are not marked as reviewed. */
  onlyUnreviewed?: boolean;
}

export interface LineCounts {
  added: number;
  removed: number;
}

export interface StatusOwner extends LineCounts {
  root: string;
  title: string;
  source: string;
  harness: string | null;
  /** Some of the lines are not marked as reviewed. */
  waiting: boolean;
  /** Some of the lines may be another session's, and are listed under that one too. */
  shared: boolean;
  /** The lines are in the index, and no longer in the working file. */
  onlyStaged: boolean;
}

export interface StatusFile {
  path: string;
  previousPath: string | null;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  /** A binary file has no lines to count. */
  binary: boolean;
  owners: StatusOwner[];
  /** What no session is known to have done. */
  unowned: LineCounts;
  /** Some of the change is unowned. That can be so with no lines to count, as for a rename. */
  hasUnowned: boolean;
  /** Set if the file's lines cannot be told apart: the roots whose changes of it have unknown contents. */
  unknown: RootName[] | null;
}

export interface CheckoutStatus {
  checkout: string;
  branch: string | null;
  /** Outside git, `checkout` is the folder, and only the sessions' changes are listed. */
  isGit: boolean;
  /** In path order. */
  files: StatusFile[];
}
