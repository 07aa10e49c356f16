/** What the files that a call may change held when it began. A watch is stored inside its open call's record. */
import { type CapturedSide, type FileMode, type FileState, toCapturedSide } from './file-state';

/** What a call may change, as it was when the call began. Each way of watching is one `kind`. */
export type Watch = PathWatch | FolderWatch;

export interface PathWatch {
  kind: 'paths';
  files: WatchedFile[];
  /** The earlier path of each file that the call means to move, by its new one. */
  moves?: Record<string, string>;
}

export interface WatchedFile {
  /** The real path. */
  path: string;
  /** The names that the call used for it. Any of them can make it a secret. */
  aliases: string[];
  before: { side: CapturedSide; fingerprint?: string };
}

/** Released hooks compare fingerprints alone where a side has no bytes, so an absent file has one too. */
export const toWatchedState = (state: FileState): WatchedFile['before'] => ({
  side: toCapturedSide(state),
  fingerprint: state.kind === 'absent' ? 'absent' : state.fingerprint,
});

export function stateAtStart({ before: { side, fingerprint } }: WatchedFile): FileState {
  if (side.kind !== 'bytes') return side;
  return { kind: 'bytes', bytes: Buffer.from(side.base64, 'base64'), mode: side.mode, fingerprint };
}

export interface FolderWatch {
  kind: 'folders';
  /** Where the call is taken to work, observed or not. */
  roots: string[];
  areas: Area[];
  /** Nested worktrees are other sessions' workplaces, when this call is in one too. */
  skipsWorktrees: boolean;
  gaps: string[];
}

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
