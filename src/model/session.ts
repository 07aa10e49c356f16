/** Sessions, their turns and their calls, as plain data that can cross to another thread or become JSON. */

export type Mode = 'legacy' | 'partial' | 'full';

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

export type Edge = 'task_spawn' | 'session_spawn';

/** The turn of what no identifier ties to one. */
export const NO_TURN = 0;
