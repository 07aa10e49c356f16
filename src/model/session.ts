/** Sessions, their turns and their calls, as plain data that can cross to another thread or become JSON. */

export type Mode = 'legacy' | 'partial' | 'full';

export type Edge = 'task_spawn' | 'session_spawn';

export interface SessionRecord {
  /** The public id: ours, and the one that users see. */
  id: string;
  /** The agent's own id for the session or subagent. */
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
  /** True for a fork, even if the session it was forked from is unknown or deleted. */
  fork: boolean;
  forkedFrom: string | null;
  /** The session or one of its ancestors is archived. */
  archived: boolean;
  pinned: boolean;
  /** `idle`: between turns, or silent for so long that we cannot say that it runs. */
  state: 'running' | 'idle' | 'ended';
  cwd: string | null;
  /** The branch on which it last changed a file or committed. */
  branch: string | null;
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
  /** Only roots that changed a file, or may have. */
  withChanges?: boolean;
  limit: number;
}

export interface CallRecord {
  id: number;
  tool: string;
  command: string | null;
  /** The path that the call named, or what it asked of a subagent. */
  detail: string | null;
  /** The call's arguments were erased, because the session that it spawned was deleted. */
  erased: boolean;
  startedAt: string;
  /** Null while no end has been reported. */
  outcome: string | null;
  paths: string[];
}

/** Stands in for the turn id of a change that no identifier ties to a turn. */
export const NO_TURN = 0;

/** A turn with the number by which people name it. */
export interface NumberedTurn {
  number: number;
  /** Its id. */
  turn: number;
  prompt: string | null;
  startedAt: string;
}

export interface TurnRecord {
  /** Null for the calls that were made outside any turn. */
  id: number | null;
  number: number | null;
  /** It began with a notification, and goes on with the work of the earlier turn that has its number. */
  isContinuation: boolean;
  prompt: string | null;
  startedAt: string;
  outcome: string | null;
  calls: CallRecord[];
}
