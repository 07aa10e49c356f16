import { type Fields, textOf } from './payload';
import type { Signal } from './signal';

/** Background subagents go on after the root's turn, so a turn settles only its own agent's calls. */
export const SETTLE_OWN_CALLS: Signal = { type: 'settle', which: 'agent', as: 'unclosed' };

export const SETTLE_ALL_CALLS: Signal = { type: 'settle', which: 'session', as: 'unclosed' };

/** For what an earlier run of the session left open. */
export const ABANDON_CALLS: Signal = { type: 'settle', which: 'session', as: 'abandoned' };

export const TURN_COMPLETED: Signal = { type: 'turn-end', outcome: 'completed' };

export function sessionEnded({ reason }: Fields): Signal[] {
  return [SETTLE_ALL_CALLS, { type: 'session-end', reason: textOf(reason) ?? 'other' }];
}

/** For the `source` of a SessionStart. One that we do not know is not taken for a creation. */
export function triggerOf(source: string): 'startup' | 'resume' | 'compact' {
  if (source === 'startup' || source === 'clear' || source === 'fork') return 'startup';
  return source === 'compact' ? 'compact' : 'resume';
}
