import type { OpenCall } from '../../model/open-call';
import type { AdapterInput, EventSubscription } from '../kit/define-agent';
import type { Fields } from '../kit/payload';
import type { Signal, Subagent } from '../kit/signal';
import type { Rollout } from './rollout';

/** Where in its turn a thread is when an event comes. That decides which of its open calls must be over. */
export type Moment = 'mid-turn' | 'next-call' | 'turn-over' | 'interrupted';

export interface EventRow extends EventSubscription {
  /** Missing for an event at which the thread's open calls are left as they are. */
  moment?: Moment;
  /** The field that names the thread's rollout, if not `transcript_path`. */
  rolloutField?: string;
  handle: (hook: Hook) => Signal[];
}

export type EndReader = (input: Fields) => Signal[];

/** What an event's handler is given. Codex calls the root or subagent that an event is about a thread. */
export interface Hook extends AdapterInput<EventRow, EndReader> {
  /** The root's id, also in a subagent. */
  session: string;
  agent?: Subagent;
  rollout?: Rollout;
  /** The thread's own. */
  openCalls: OpenCall[];
}
