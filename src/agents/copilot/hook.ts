import type { SessionExtension } from '../../protocol/extensions';
import type { AdapterInput, EventSubscription } from '../kit/define-agent';
import type { Signal } from '../kit/signal';
import type { SessionFolder } from './session-folder';
import type { Speaker } from './speaker';

/** Only reading the to-do list has to wait, for SQLite to start. */
export type Handler = (hook: Hook) => Statement[] | Promise<Statement[]>;

export interface EventRow extends EventSubscription {
  handle: Handler;
}

export type EndReader = Handler;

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
