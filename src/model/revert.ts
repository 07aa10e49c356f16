/** The plan and the result of a revert or an undo. */
import type { FileState, Known } from './file-state';
import type { FileHunks } from './hunk';
import type { Attribution } from './receipt';
import type { Selection } from './scope';
import type { Origin } from './session';

export interface RevertSelection extends Selection {
  /** The person has been asked about the `shared` changes, so they are reverted with the rest. */
  withShared?: boolean;
  /** The ids of receipts to leave as they are. */
  without?: number[];
  /** Hunks to revert besides the files of `paths`, which may then be an empty list. */
  hunks?: FileHunks[];
}

/** One path as a revert finds it and as it leaves it. */
export interface Replacement {
  path: string;
  replaced: Known<FileState>;
  /** The permission bits of what is replaced, if it is a file. */
  permissions: number | null;
  written: Known<FileState>;
  /** The permission bits to write with, if they are not those of what is replaced. */
  newPermissions?: number | null;
}

export type RevertOutcome =
  /** `stamp` is a hash of the paths and of what is replaced and written, so it shows when a plan is out of date. */
  | { kind: 'restore' | 'merge' | 'delete' | 'recreate' | 'rename-back'; stamp: string }
  | { kind: 'nothing' }
  | { kind: 'refused'; reason: string };

/** Whose edits stay in a file that is reverted. */
export interface KeptEdits {
  byPerson: boolean;
  sessions: Origin[];
}

export interface PlannedFile {
  /** Where the file is now, which a later rename may have changed. */
  path: string;
  previousPath: string | null;
  /** The least certain attribution among the changes to be reverted, so that the plan can warn of a doubt. */
  attribution: Attribution | null;
  outcome: RevertOutcome;
  /** Left out if there are none, or it is not known whose they are. */
  kept?: KeptEdits;
  /** What the person should know besides the outcome, such as that a staged copy remains. */
  notes: string[];
}

/** A revert that can be undone. */
export interface PastRevert {
  id: number;
  /** The title of the root whose changes were reverted. */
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
