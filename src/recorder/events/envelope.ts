import { maskedEvent } from '../../capture/masked-event';
import type { Reporter } from '../../model/open-call';
import type { AhpEvent, Envelope, Session } from '../../protocol/events';

/** An id is built from the agent's own identifiers, so a hook that runs twice sends the same event, recorded once. */
export function eventId(reporter: Reporter, ...segments: string[]): string {
  return [reporter.session.id, ...segments].join('/');
}

/**
 * The id leaves out which agent made the call, so that a subagent can name its spawning call from the call's id alone.
 */
export function callEventId(reporter: Reporter, call: string): string {
  return eventId(reporter, 'call', call);
}

export function envelope(reporter: Reporter, id: string, time: string): Envelope & { session: Session } {
  const turn = reporter.turn === undefined ? undefined : { id: reporter.turn };
  return { id, source: reporter.source, time, session: reporter.session, turn };
}

/** The event as a line of the inbox, with the credentials in its text masked. */
export function toMessage(event: AhpEvent): string {
  return JSON.stringify({
    jsonrpc: '2.0',
    method: 'hooks/observe',
    params: { protocolVersion: 'draft', event: maskedEvent(event) },
  });
}
