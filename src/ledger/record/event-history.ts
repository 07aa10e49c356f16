import { type EventHistory, type KnownEvent, markOf } from '../../protocol/event-lineage';
import type { Ledger } from '../database/ledger';

type KnownEventRow = KnownEvent & {
  native_session: string | null;
  native_agent: string | null;
};

const KNOWN_EVENTS = `SELECT native_id AS id, type, parent, subject, session_mark AS session, agent_mark AS agent,
    native_session, native_agent
  FROM events LEFT JOIN sessions ON sessions.id = session_id WHERE events.source_id = ?`;

/** An event of format 1 has no marks, so they are made from the session that it was recorded in. */
function knownEventOf({ native_session, native_agent, ...row }: KnownEventRow): KnownEvent {
  return row.session !== null
    ? row
    : { ...row, session: markOf(native_session), agent: markOf(native_agent) };
}

/** One source's recorded events, for `checkLineage`. They come from the ledger, so its rules hold across processes. */
export function historyOf(ledger: Ledger, source: number): EventHistory {
  return {
    get: (_, id) => {
      const row = ledger.get<KnownEventRow>(`${KNOWN_EVENTS} AND native_id = ?`, source, id);
      return row && knownEventOf(row);
    },
    childrenOf: (_, id) =>
      ledger.all<KnownEventRow>(`${KNOWN_EVENTS} AND parent = ?`, source, id).map(knownEventOf),
    shortcut: (_, id) =>
      ledger.column<string>(
        'SELECT shortcut FROM events WHERE source_id = ? AND native_id = ? AND shortcut NOTNULL',
        source,
        id,
      )[0],
    setShortcut: (_, id, ancestor) => {
      ledger.run(
        'UPDATE events SET shortcut = ? WHERE source_id = ? AND native_id = ?',
        ancestor,
        source,
        id,
      );
    },
  };
}

/** Call this after deleting events: a shortcut to a far ancestor may cross a parent link that no longer exists. */
export function forgetShortcuts(ledger: Ledger): void {
  ledger.run('UPDATE events SET shortcut = NULL WHERE shortcut IS NOT NULL');
}

export interface EventRow {
  id: number;
  type: string;
  session_id: number | null;
  turn_id: number | null;
  call_id: number | null;
}

export function findEvent(ledger: Ledger, source: number, id: string | undefined): EventRow | undefined {
  if (id === undefined) return undefined;
  return ledger.get<EventRow>(
    'SELECT id, type, session_id, turn_id, call_id FROM events WHERE source_id = ? AND native_id = ?',
    source,
    id,
  );
}
