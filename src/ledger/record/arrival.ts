import { parseTime } from '../../model/time';
import type { AhpEvent } from '../../protocol/events';
import {
  CAPTURE_EXTENSION,
  type CaptureExtension,
  SESSION_EXTENSION,
  type SessionExtension,
} from '../../protocol/extensions';
import type { Ledger } from '../database/ledger';
import { type SessionKey, sourceId } from '../database/session-rows';

/** Who made an event. `hook` and `history` are our own code, and only their capture extension is honoured. */
export type Provenance = 'hook' | 'history' | 'producer';

/** An event with what it says about its session, before anything of it is recorded. */
export interface Arrival {
  event: AhpEvent;
  source: number;
  time: number;
  /** The event's session, and the parent that it declares. Missing for an event without a session. */
  keys?: { own: SessionKey; parent?: SessionKey };
  declared: SessionExtension;
  capture: CaptureExtension;
  imported: boolean;
}

export function arrivalOf(ledger: Ledger, event: AhpEvent, provenance: Provenance): Arrival {
  const source = sourceId(ledger, event.source);
  const declared = (event.extensions?.[SESSION_EXTENSION] ?? {}) as SessionExtension;
  const capture = provenance === 'producer' ? undefined : event.extensions?.[CAPTURE_EXTENSION];
  const { parent } = declared;
  const keys = event.session && {
    own: {
      source,
      session: event.session.id,
      agent: event.type === 'session.start' ? '' : (event.session.agent?.id ?? ''),
    },
    parent: parent && {
      source: parent.source === undefined ? source : sourceId(ledger, parent.source),
      session: parent.id,
      agent: parent.agent ?? '',
    },
  };
  return {
    event,
    source,
    time: parseTime(event.time),
    keys,
    declared,
    capture: capture ?? {},
    imported: provenance === 'history',
  };
}
