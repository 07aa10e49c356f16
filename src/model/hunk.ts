/** A scope's changes in one working file, in pieces that can be kept or undone one by one. */
import type { LineCounts, PendingKey, RootName } from './fate';

/** How a file begins and ends. */
export interface Edges {
  /** It has a byte order mark. */
  hasMark: boolean;
  lacksNewline: boolean;
}

export interface OwnHunk extends LineCounts {
  /** The file's lines `[start, end)` are the scope's. They count from 0, and there are none if it only removed lines. */
  start: number;
  end: number;
  /** What the scope found in their place. */
  before: Uint8Array;
  /** For a hunk at the top or the bottom, how the file begins or ends once it is undone. */
  edges: Partial<Edges>;
  /** The ids of its added and removed lines. */
  lines: string[];
  isReviewed: boolean;
  /** Another session may have made it. */
  isShared: boolean;
  /** Git's index has some of it too. */
  isStaged: boolean;
  /** How many of the removed lines were somebody's uncommitted work, and are nowhere else. */
  erased: number;
  /** The positions of the file's hunks from which it got somebody's uncommitted lines. They are undone with it. */
  undoneAlong: number[];
}

export interface FileHunks {
  key: PendingKey;
  owner: RootName;
  /** The path under which the scope lists the file. */
  listedPath: string;
  /** The working file, and the SHA-256 of the contents that the hunks lie in. */
  path: string;
  digest: string;
  /** The scope made the file, and nothing of it would be left without the hunks. */
  isOwnFile: boolean;
  /** The scope's earlier changes of the file, which a revert of what is pending has to leave. */
  committedReceipts: number[];
  /** From the top down. A file that is deleted or binary has none. */
  hunks: OwnHunk[];
}

/** A file as an editor holds it, saved or not. */
export interface OpenFile {
  path: string;
  contents: Uint8Array;
}

/** The chosen hunks of the file, with those that are undone along with them. From the top down. */
export function hunksToUndo({ hunks }: Pick<FileHunks, 'hunks'>, chosen: readonly OwnHunk[]): OwnHunk[] {
  const along = new Set(chosen.flatMap(({ undoneAlong }) => undoneAlong));
  const ids = new Set(chosen.map(({ lines }) => lines.join()));
  return hunks.filter(({ lines }, at) => along.has(at) || ids.has(lines.join()));
}
