import { pidOf } from '../kit/agent-process';
import type { AdapterInput, EventSubscription } from '../kit/define-agent';
import { type Fields, requiredText, skipUnknownEvent, textOf } from '../kit/payload';
import type { Report } from '../kit/signal';
import { type Session, turnNote } from './session';

export interface EventRow extends EventSubscription {
  handle: (hook: Hook) => Report[] | Promise<Report[]>;
}

/** Reads a call that has succeeded. */
export type EndReader = (
  session: Session,
  call: { input: Fields; response: Fields; signature: string },
) => Report[];

/** What an event's handler is given. */
export interface Hook extends AdapterInput<EventRow, EndReader> {
  session: Session;
}

export function translate(input: AdapterInput<EventRow, EndReader>): Report[] | Promise<Report[]> {
  const { payload, env, store, source, events } = input;
  const event = requiredText(payload, 'hook_event_name');
  const session: Session = {
    store,
    source,
    id: requiredText(payload, 'session_id'),
    cwd: requiredText(payload, 'cwd'),
    // The path is empty when Gemini could not write a transcript.
    transcript: textOf(payload.transcript_path) ?? '',
    pid: pidOf('gemini', env),
  };
  session.turn = turnNote.recall(store, session);
  return events.get(event)?.handle({ ...input, session }) ?? skipUnknownEvent(event, payload);
}
