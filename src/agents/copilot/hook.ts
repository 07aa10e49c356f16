import type { SessionExtension } from '../../protocol/extensions';
import type { AdapterInput, EventSubscription } from '../kit/define-agent';
import type { Signal } from '../kit/signal';
import type { SessionFolder } from './session-folder';
import type { Speaker } from './speaker';

export interface EventRow extends EventSubscription {
  handle: (hook: Hook) => Statement[];
}

export type EndReader = (hook: Hook) => Statement[];

/** What an event's handler is given. */
export interface Hook extends AdapterInput<EventRow, EndReader> {
  speaker: Speaker;
  folder: SessionFolder;
}

/** What a payload says of one session or subagent, which need not be the speaker. */
export interface Statement {
  about: Speaker;
  signals: Signal[];
  facts?: SessionExtension;
}
