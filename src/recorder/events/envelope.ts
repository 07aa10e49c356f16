import type { Reporter } from '../../model/open-call';
import type { AhpEvent, Envelope, Session } from '../../protocol/events';

/** Ids are made of the agent's own identifiers, so that a repeated hook is a repeated event. */
export function eventId(reporter: Reporter, ...parts: string[]): string {
  return [reporter.session.id, ...parts].join('/');
}

/** It leaves out the calling agent, so a subagent can name its spawning call from the call's id alone. */
export function callEventId(reporter: Reporter, call: string): string {
  return eventId(reporter, 'call', call);
}

export function envelope(reporter: Reporter, id: string, time: string): Envelope & { session: Session } {
  const turn = reporter.turn === undefined ? undefined : { id: reporter.turn };
  return { id, source: reporter.source, time, session: reporter.session, turn };
}

export function toMessage(event: AhpEvent): string {
  return JSON.stringify({
    jsonrpc: '2.0',
    method: 'hooks/observe',
    params: { protocolVersion: 'draft', event },
  });
}
