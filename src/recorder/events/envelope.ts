import type { AhpEvent, Envelope, Session } from '../../protocol/events';
import type { Origin } from '../../store/open-calls';

/** Ids are made of the agent's own identifiers, so that a repeated hook is a repeated event. */
export function eventId(origin: Origin, ...parts: string[]): string {
  return [origin.session.id, ...parts].join('/');
}

/** It leaves out the calling agent, so a subagent can name its spawning call from the call's id alone. */
export function callEventId(origin: Origin, call: string): string {
  return eventId(origin, 'call', call);
}

export function envelope(origin: Origin, id: string, time: string): Envelope & { session: Session } {
  const turn = origin.turn === undefined ? undefined : { id: origin.turn };
  return { id, source: origin.source, time, session: origin.session, turn };
}

export function toMessage(event: AhpEvent): string {
  return JSON.stringify({
    jsonrpc: '2.0',
    method: 'hooks/observe',
    params: { protocolVersion: 'draft', event },
  });
}
