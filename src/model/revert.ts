import type { FileState, Known } from './file-state';
import type { Attribution } from './receipt';
import type {} from './side';

/** One path as a revert finds it and as it leaves it. */
export interface Replacement {
  path: string;
  replaced: Known<FileState>;
  /** The permission bits of what is replaced, if it is a file. */
  permissions: number | null;
  written: Known<FileState>;
}

export type RevertOutcome =
  /** `stamp` names exactly this write: it is another if the file or its receipts change. */
  | { kind: 'restore' | 'merge' | 'delete' | 'recreate' | 'rename-back'; stamp: string }
  | { kind: 'nothing' }
  | { kind: 'refused'; reason: string };

export interface PlannedFile {
  path: string;
  previousPath: string | null;
  /** The weakest among the changes to be reverted. An unseen writer could have made an `observed` one. */
  attribution: Attribution | null;
  outcome: RevertOutcome;
}

/** A revert that can be undone. */
export interface PastRevert {
  id: number;
  /** That of the root. */
  title: string;
  time: string;
  files: number;
}

/** What became of each file of a revert. */
export interface Reverted {
  /** The id to undo the revert by. Null if nothing was written. */
  id: number | null;
  files: PlannedFile[];
}
