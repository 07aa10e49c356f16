/** What the ledger answers with. Everything is plain data, so it can cross to another thread or become JSON. */
import type { Edge, FileMode, UnknownReason } from '../protocol/extensions';

export type Mode = 'legacy' | 'partial' | 'full';
export type Attribution = 'exact' | 'observed' | 'shared';
export type Operation = 'create' | 'update' | 'remove';
export type SideName = 'before' | 'after';

export type Side =
  /** `hash` is the SHA-256 of the bytes. `mode` is null where nobody reported it. */
  | { kind: 'bytes'; hash: string; size: number; mode: FileMode | null }
  | { kind: 'absent' }
  | { kind: 'unknown'; reason: UnknownReason };

export interface SessionRecord {
  id: string;
  nativeId: string;
  source: string;
  /** The agent's own name for itself, if it gave one. */
  harness: string | null;
  title: string;
  root: string;
  parent: string | null;
  edge: Edge | null;
  mode: Mode;
  epochStart: string | null;
  legacyParent: string | null;
  /** True for a fork even when its origin is unknown or gone. */
  fork: boolean;
  forkedFrom: string | null;
  /** It, or one of its ancestors, is archived. */
  archived: boolean;
  pinned: boolean;
  /** `idle`: between turns, or silent for so long that we cannot say that it runs. */
  state: 'running' | 'idle' | 'ended';
  cwd: string | null;
  startedAt: string;
  lastActivity: string;
}

/** The session behind a receipt. These four fields are all that outlives a deleted child. */
export interface Origin {
  id: string;
  title: string;
  edge: Edge | null;
  deletedAt: string | null;
}

export interface Receipt {
  id: number;
  path: string;
  operation: Operation;
  /** On the creation half of a rename: where the file came from. */
  movedFrom: string | null;
  time: string;
  /** Both are null for an unattributed change. */
  origin: Origin | null;
  attribution: Attribution | null;
  before: Side;
  after: Side;
  turn: number | null;
  call: number | null;
  tool: string | null;
  command: string | null;
  gitOperation: string | null;
  /** It comes from an agent's history and was not seen live. */
  imported: boolean;
}

/** A call that may have changed files that we could not observe. */
export interface UnknownChange {
  call: number;
  origin: Origin;
  tool: string;
  command: string | null;
  reason: string;
  time: string;
}

/** One side of one receipt, as reached through a session; null reaches the unattributed changes. */
export interface EvidenceKey {
  session: string | null;
  receipt: number;
  side: SideName;
}

export interface RootFilter {
  /** Only roots that worked in, or changed a file under, one of these. All roots when left out. */
  folders?: readonly string[];
  includeArchived?: boolean;
  limit: number;
}
