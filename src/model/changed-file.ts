import type { Side } from './file-state';
import type { Attribution, EvidenceKey, Receipt, UnknownChange } from './receipt';
import type { Origin } from './session';
import { isSameSide } from './side';
export type Status = 'added' | 'modified' | 'deleted' | 'renamed' | 'reverted';

/** Why a diff shows no lines, or other lines than one would expect. */
export type Remark = 'binary' | 'line-endings' | 'mode' | 'symlink';

/** What lies between two sides. The counts are null when a side is unknown or binary. */
export interface Difference {
  status: Status;
  added: number | null;
  removed: number | null;
  remark: Remark | null;
  before: Side;
  after: Side;
  /** Where to read each side's bytes. */
  beforeKey: EvidenceKey;
  afterKey: EvidenceKey;
}

/** Why a file's own lines cannot be told from those that somebody else wrote in between. */
export type MixedReason = 'conflict' | 'binary' | 'replaced' | 'unknown';

export type Own =
  /** The recorded before and after hold only these receipts' lines. */
  | { kind: 'whole' }
  /** The recorded before and `after` hold only these receipts' lines. `after` was never on the disk. */
  | { kind: 'merged'; after: Side; afterKey: EvidenceKey }
  /** The recorded before and after hold other people's lines too. */
  | { kind: 'mixed'; reason: MixedReason };

/** Whether somebody else changed the file between two of these changes, or since the last. */
export interface Outside {
  between: boolean;
  since: boolean;
}

/** The net effect of a lineage on one path. The sides are as recorded; the status and counts follow `own`. */
export interface ChangedFile extends Difference {
  path: string;
  own: Own;
  outside: Outside;
  previousPath: string | null;
  /** The weakest among its receipts; null under Unattributed. */
  attribution: Attribution | null;
  origins: Origin[];
  /** How many receipts make it up. */
  changes: number;
  /** The highest id among them. A mark covers no receipt that came after it. */
  newestReceipt: number;
  reviewed: boolean;
  /** A revert has written to it since its last change. */
  revertedAt: string | null;
  /** History is netted apart from what was recorded live. */
  imported: boolean;
}

/** One receipt of a file. */
export type Change = Receipt & Difference;

/** What git itself did to the working tree during one call. It counts in no totals. */
export interface GitOperation {
  call: number;
  origin: Origin;
  /** Such as `checkout`, or `stash, pull`. */
  operation: string;
  command: string | null;
  time: string;
  /** How many paths it changed. */
  files: number;
}

export interface Totals {
  files: number;
  added: number;
  removed: number;
  unreviewed: number;
  unknown: number;
}

export interface FilesChanged {
  /** Null for the unattributed changes. */
  root: string | null;
  totals: Totals;
  /** In path order. */
  files: ChangedFile[];
  /** Oldest first. */
  gitOperations: GitOperation[];
  unknown: UnknownChange[];
}

/** What one prompt led to. */
export interface TurnGroup {
  /** `NO_TURN` for what no identifier ties to a turn. */
  turn: number;
  prompt: string | null;
  startedAt: string | null;
  totals: Totals;
}

export function statusOf(before: Side, after: Side): Status {
  if (isSameSide(before, after)) return 'reverted';
  if (before.kind === 'absent') return 'added';
  return after.kind === 'absent' ? 'deleted' : 'modified';
}
