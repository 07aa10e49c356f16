import type { Attribution, EvidenceKey, Origin, Receipt, Side, UnknownChange } from '../ledger/model';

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

/** The net effect of a lineage on one path. */
export interface ChangedFile extends Difference {
  path: string;
  previousPath: string | null;
  /** The weakest among its receipts; null under Unattributed. */
  attribution: Attribution | null;
  origins: Origin[];
  /** How many receipts make it up. */
  changes: number;
  /** History is netted apart from what was recorded live. */
  imported: boolean;
}

/** One receipt of a file. */
export type Change = Receipt & Difference;

export interface Totals {
  files: number;
  added: number;
  removed: number;
  unknown: number;
}

export interface FilesChanged {
  /** Null for the unattributed changes. */
  root: string | null;
  totals: Totals;
  /** In path order. */
  files: ChangedFile[];
  unknown: UnknownChange[];
}
