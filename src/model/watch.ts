/** What the files that a call may change held when it began. A watch is stored inside its open call's record. */
import type { CommandWords, Transfer } from './command-words';
import { type CapturedSide, type FileMode, type FileState, toCapturedSide } from './file-state';

/** What a call may change, as it was when the call began. Each way of watching is one `kind`. */
export type Watch = PathWatch | FolderWatch;

export interface PathWatch {
  kind: 'paths';
  files: WatchedFile[];
  /** The moves that the call means to make, as a map from new path to old path. */
  moves?: Record<string, string>;
}

export interface WatchedFile {
  /** The real path. */
  path: string;
  /** The names that the call used for the file. It counts as a secret if any of them looks like one. */
  aliases: string[];
  before: { side: CapturedSide; fingerprint?: string };
  permissions?: number;
}

/** An absent file gets a fingerprint too, because released hooks compare only fingerprints when there are no bytes. */
export const toWatchedState = (state: FileState): WatchedFile['before'] => ({
  side: toCapturedSide(state),
  fingerprint: state.kind === 'absent' ? 'absent' : state.fingerprint,
});

export function stateAtStart({ before: { side, fingerprint } }: WatchedFile): FileState {
  if (side.kind !== 'bytes') return side;
  return { kind: 'bytes', bytes: Buffer.from(side.base64, 'base64'), mode: side.mode, fingerprint };
}

/** One moment by two clocks, in milliseconds. Nobody can set the uptime. */
export interface Moment {
  wall: number;
  uptime: number;
}

export interface FolderWatch {
  kind: 'folders';
  /** Missing in the record of a released hook. */
  began?: Moment;
  /** The folders that the call is assumed to work in, including those that could not be scanned. */
  roots: string[];
  /** Those of `roots` that are watched only because the command names them. */
  named?: string[];
  areas: Area[];
  /** Those of `roots` at which the command says that it adds a worktree. */
  newWorktrees?: string[];
  /** Any other worktree that appears is taken to be another session's. False only in a released hook's record. */
  skipsWorktrees: boolean;
  /** Why some or all of the folders could not be observed. */
  gaps: string[];
  /** Missing if the call has no command, or its words say nothing about what it writes in `roots`. */
  words?: CommandWords;
  /** What the command would move or copy into `roots`. */
  transfers?: Transfer[];
  /** The real paths to which the command says that it copies or moves a secret. */
  secretCopies?: string[];
  /** The command names a secret as something it writes, in any folder. */
  writesSecret?: boolean;
}

/** One checkout, or one folder without git, as it was when a call began. Nested repositories are areas too. */
export interface Area {
  root: string;
  /** The file in the area's snapshot folder that lists the kept files. */
  manifest: string;
  /** The area is a linked worktree. That is only a copy, so removing it does not count as a change. */
  worktree?: boolean;
  /** Missing for a folder that was listed without git. */
  git?: GitMark;
}

/**
 * A checkout's git state when a call began. Clean files are not copied, because git holds them: this is enough to read
 * them back, and to see what git has done since.
 */
export interface GitMark {
  /** Null before the first commit. */
  head: string | null;
  /** The modes for which git's record can be trusted to match the disk (`core.filemode`, `core.symlinks`). */
  modes: FileMode[];
  /** Our copy of the index, made if git converts files on checkout. It has each clean file's size on disk. */
  index?: string;
  /** When git last looked at every file. Present only if the watcher vouched for the time since. */
  scannedAt?: number;
  /** How long HEAD's reflog was: in bytes if it is a file, and in entries in a reftable. */
  reflogSize: number;
  /** The newest stash. Released hooks noted no other. */
  stash: string | null;
  stashes?: string[];
  /** The commits that a stopped merge, rebase or cherry-pick was bringing in. */
  unfinished?: Unfinished[];
  /** What that operation merged for the files that two sides renamed differently. Only the index knows it. */
  unmerged?: { name: string; id: string; mode: string }[];
  /** Commits known to be older than the call: a branch that is being rebased and, without a reflog, what every ref pointed to. */
  tips?: string[];
  /** The commits that the command names for a squashed merge. It may delete their branches. */
  squashed?: string[];
}

export interface Unfinished {
  operation: 'merge' | 'rebase' | 'cherry-pick';
  commit: string;
}
