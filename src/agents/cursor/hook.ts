import type { AdapterInput, EventSubscription } from '../kit/define-agent';
import type { Report, Signal } from '../kit/signal';
import type { Conversation } from './subagents';

export interface EventRow extends EventSubscription {
  /**
   * Runs at every delivery of the event, so it has no side effects. The signals' JSON is part of the name by which a
   * second delivery is known. Returns nothing for a payload that is not our concern.
   */
  handle: (hook: Hook) => Signal[] | undefined;
  /** Runs at the first delivery only. Returns the conversation's own report, with those that link subagents. */
  link: (conversation: Conversation) => Report[];
}

/** What an event's handler is given. */
export interface Hook extends AdapterInput<EventRow, never> {
  cwd: string | undefined;
}
