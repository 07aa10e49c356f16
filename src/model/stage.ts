/** What `stage` and `commit` take and leave, as plain data. */
import type { LineCounts, RootName } from './fate';
import type { Selection } from './scope';

export interface StageSelection extends Selection {
  /** Further sessions whose changes are taken too, within the same paths. */
  with?: string[];
  /** The ids of one hunk's lines. Only those of the pending lines are taken. */
  lines?: string[];
}

export interface TakenFile extends LineCounts {
  path: string;
  previousPath: string | null;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  /** What the person should know before it goes in. */
  notes: string[];
}

/** A file, or a part of one, that is not taken. */
export interface LeftOut {
  path: string;
  reason: string;
  /** False for what is never taken unasked, such as a secret. True if work that was asked for stays behind. */
  isFailure: boolean;
  /** The sessions with which it could be taken. */
  needs: RootName[];
}

export interface StagePlan {
  /** The top of the one checkout that is written. */
  checkout: string;
  taken: TakenFile[];
  leftOut: LeftOut[];
  /** Differs whenever other changes would be taken. */
  stamp: string;
}

export interface CommitMessage {
  text: string;
  /** Opens git's editor on the text. That gives git this process's terminal. */
  edit?: boolean;
}

/** How git's hooks made a commit differ from its plan, by path. */
export interface HooksWork {
  /** Planned changes that are not in the commit. */
  dropped: string[];
  /** Files that they added, or changed in more than layout. */
  changed: string[];
}

export type StageOutcome =
  | { kind: 'nothing' }
  | { kind: 'staged' }
  | { kind: 'committed'; commit: string; byHooks: HooksWork }
  | { kind: 'refused'; reason: string };

/** A working file from which a git hook took uncommitted changes. */
export interface DamagedFile {
  path: string;
  /** The id of a git blob with its earlier contents, if they could be kept. */
  copy: string | null;
}

export interface StageResult {
  plan: StagePlan;
  outcome: StageOutcome;
  damaged: DamagedFile[];
  /** What git and its hooks printed. */
  output: string;
  /** From bringing the record up to date. */
  warnings: string[];
}
