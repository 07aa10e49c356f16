/** Recorded changes, as plain data that can cross to another thread or become JSON. */
import type { FileState, Side } from './file-state';
import type { Narrowing } from './scope';
import type { Origin } from './session';
export type Attribution = 'exact' | 'observed' | 'shared';
export type Operation = 'create' | 'update' | 'remove';
export type SideName = 'before' | 'after';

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

/** One side of one receipt, as reached through a session; null reaches the unattributed changes. */
export interface EvidenceKey extends Narrowing {
  session: string | null;
  receipt: number;
  /** `own`: the file after this receipt, with only the changes of the session as it is narrowed. */
  side: SideName | 'own';
}

export function operationOf({ before, after }: Record<SideName, FileState>): Operation {
  if (before.kind === 'absent') return 'create';
  return after.kind === 'absent' ? 'remove' : 'update';
}
