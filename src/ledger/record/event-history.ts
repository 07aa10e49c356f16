import type { EventHistory, KnownEvent } from '../../protocol/event-lineage';
import type { Ledger } from '../database/ledger';

/** The events of one source, as the lineage rules ask for them. Their verdicts therefore outlast the process. */
export function historyOf(ledger: Ledger, source: number): EventHistory {
  return {
    get: (_, id) =>
      ledger.get<KnownEvent>(
        'SELECT native_id AS id, type, parent, subject FROM events WHERE source_id = ? AND native_id = ?',
        source,
        id,
      ),
    childrenOf: (_, id) =>
      ledger.all<KnownEvent>(
        'SELECT native_id AS id, type, parent, subject FROM events WHERE source_id = ? AND parent = ?',
        source,
        id,
      ),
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

/** After events are deleted, a shortcut may lead across a link that no longer exists. */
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
