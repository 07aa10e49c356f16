/** Reads the lineage facts out of an event. Only an explicit identifier makes an edge. */
import type { AhpEvent } from '../../protocol/events';
import type { Ledger } from '../database/ledger';
import { deletionTime, findSession, sessionById } from '../database/session-rows';
import type { Arrival } from './arrival';
import { findEvent } from './event-history';
import {
  awaitsParent,
  findOrCreateSession,
  nameLegacyParent,
  nameSpawningCall,
  recordCreation,
  recordOwnAgent,
  recordSpawn,
} from './lineage';
import { reattributeDuring } from './observations';
import type { Occurrence } from './occurrence';

const CREATING_TRIGGERS = new Set(['startup', 'clear', 'fork']);

/** Returns the event's session, after applying any creation record that the event holds. */
export function placeSession(ledger: Ledger, arrival: Arrival): number | null {
  const { event, keys, time, imported } = arrival;
  if (!keys) return null;
  const id = findOrCreateSession(ledger, keys.own, time, !imported);
  if (imported) return id;
  const start = event.type === 'session.start' ? event : undefined;
  if (start?.session.agent) recordOwnAgent(ledger, { ...keys.own, agent: start.session.agent.id }, id);

  const creates = start !== undefined && CREATING_TRIGGERS.has(start.trigger);
  if (!placeUnderDeclaredParent(ledger, arrival, id, creates) && creates) recordCreation(ledger, id);
  return id;
}

/** Returns false if the event declares no parent that counts. */
function placeUnderDeclaredParent(ledger: Ledger, arrival: Arrival, id: number, creates: boolean): boolean {
  const { event, keys, declared, capture, time } = arrival;
  const { edge, forkedFrom } = declared;
  if (!keys?.parent || !edge) return false;
  const session = sessionById(ledger, id);
  if (
    session.fork ||
    forkedFrom !== undefined ||
    (event.type === 'session.start' && event.trigger === 'fork')
  )
    return false;
  // A producer may put its session's extension on every event, those of its subagents too.
  if (edge === 'session_spawn' && session.native_agent !== '') return false;
  // A parent that was deleted after this event must not come back as an empty session.
  if (time <= (deletionTime(ledger, keys.parent) ?? -Infinity)) return false;

  const call = capture.spawnCall ?? null;
  if (!awaitsParent(session)) {
    const parent = findSession(ledger, keys.parent);
    if (parent) nameSpawningCall(ledger, id, { parent: parent.id, call });
    return true;
  }
  // A deleted session that goes on working does not rejoin the lineage that it was deleted from.
  if (!creates && deletionTime(ledger, keys.own) !== undefined) return false;
  recordSpawn(ledger, id, { parent: findOrCreateSession(ledger, keys.parent, time, true), edge, call }, time);
  if (edge === 'session_spawn') reattributeDuring(ledger, sessionById(ledger, id).started_at);
  return true;
}

/** In imported history a declared parent makes no edge. A repeated event counts, as the parent may have come since. */
export function labelImportedSubagent(ledger: Ledger, { keys, capture, time }: Arrival, id: number): void {
  if (!keys?.parent) return;
  const wasDeleted = time <= (deletionTime(ledger, keys.parent) ?? -Infinity);
  const parent = wasDeleted ? undefined : findSession(ledger, keys.parent);
  nameLegacyParent(ledger, id, parent?.id ?? null, capture.spawnCall ?? null);
}

/**
 * Links a session to the call that spawned it, when one of its events has another session's `tool.before` as its
 * parent. Either of the two events may arrive first.
 */
export function linkToSpawningCall(ledger: Ledger, event: AhpEvent, at: Occurrence): void {
  if (at.session !== null && (event.session?.agent || event.type === 'session.start')) {
    const parent = findEvent(ledger, at.source, event.parentEventId);
    if (parent?.type === 'tool.before')
      linkChildToCall(ledger, at.session, at.time, parent.session_id, parent.call_id);
  }
  if (event.type !== 'tool.before') return;
  const earlierChildren = ledger.all<{ id: number; session_id: number; type: string; time: number }>(
    'SELECT id, session_id, type, time FROM events WHERE source_id = ? AND parent = ? AND session_id NOTNULL',
    at.source,
    event.id,
  );
  for (const child of earlierChildren) {
    linkChildToCall(ledger, child.session_id, child.time, at.session, at.call);
    if (child.type !== 'file.changed' || child.session_id !== at.session) continue;
    ledger.run('UPDATE events SET call_id = ? WHERE id = ? AND call_id IS NULL', at.call, child.id);
    ledger.run('UPDATE receipts SET call_id = ? WHERE event_id = ? AND call_id IS NULL', at.call, child.id);
  }
}

/** A subagent gets an edge to `parent`. Any other session only learns which call of its parent started it. */
function linkChildToCall(
  ledger: Ledger,
  child: number,
  time: number,
  parent: number | null,
  callId: number | null,
): void {
  if (parent === null || parent === child) return;
  const [call = null] = ledger.column<string>('SELECT native_id FROM calls WHERE id = ?', callId);
  if (sessionById(ledger, child).native_agent === '') nameSpawningCall(ledger, child, { parent, call });
  else recordSpawn(ledger, child, { parent, edge: 'task_spawn', call }, time);
}
