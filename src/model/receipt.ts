/** What the ledger answers with. Everything is plain data, so it can cross to another thread or become JSON. */
import type { Task, Workspace } from '../protocol/events';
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
  /** Our own hook read it from this machine's disk. */
  witnessed: boolean;
  /** It comes from an agent's history and was not seen live. */
  imported: boolean;
  reviewed: boolean;
}

/** A call that may have changed files that we could not observe. */
export interface UnknownChange {
  call: number;
  turn: number | null;
  origin: Origin;
  tool: string;
  command: string | null;
  reason: string;
  time: string;
}

/** Less than a session with all its descendants. */
export interface Narrowing {
  /** Only what they did for this turn of the session. */
  turn?: number;
  /** Without the descendants. */
  alone?: boolean;
}

/** One side of one receipt, as reached through a session; null reaches the unattributed changes. */
export interface EvidenceKey extends Narrowing {
  session: string | null;
  receipt: number;
  /** `own`: the file after this receipt, with only the changes of the session as it is narrowed. */
  side: SideName | 'own';
}

export interface RootFilter {
  /** Only roots that worked in, or changed a file under, one of these. All roots when left out. */
  folders?: readonly string[];
  includeArchived?: boolean;
  limit: number;
}

export interface CallRecord {
  id: number;
  tool: string;
  command: string | null;
  /** The path it named, or what it asked of a subagent. */
  detail: string | null;
  /** Its arguments went with the deleted session that it spawned. */
  erased: boolean;
  startedAt: string;
  /** Null while no end has been reported. */
  outcome: string | null;
  paths: string[];
}

export interface TurnRecord {
  /** Null for the calls that were made outside any turn. */
  id: number | null;
  prompt: string | null;
  startedAt: string;
  outcome: string | null;
  calls: CallRecord[];
}

/** One task or workspace event. A proposal says nothing about what happened. */
export type ContextChange = {
  event: number;
  time: string;
  phase: 'proposed' | 'applied';
  /** For a proposal: a result has arrived. */
  answered: boolean;
} & ({ kind: 'task'; task: Task } | { kind: 'workspace'; workspace: Workspace });

/** One step of "why did this change", from the first cause down to the change. */
export type Cause =
  | { kind: 'prompt'; origin: Origin; prompt: string; time: string }
  | { kind: 'call'; origin: Origin; call: CallRecord; spawned: Origin | null }
  | { kind: 'context'; change: ContextChange }
  /** An event of which only the type is kept, or may be read from this lineage. */
  | { kind: 'event'; type: string; time: string }
  /** A `parentEventId` that names an event we do not have. */
  | { kind: 'not-received'; eventId: string }
  /** The session's prompts and calls were erased with it. */
  | { kind: 'deleted'; origin: Origin };
