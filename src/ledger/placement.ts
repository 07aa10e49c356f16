/** Reads the lineage facts out of an event. Only an explicit identifier makes an edge. */
import type { AhpEvent } from '../protocol/events';
import type { Arrival } from './arrival';
import type { Ledger } from './database';
import { findEvent } from './event-history';
import { meetSession, recordCreation, recordOwnAgent, recordSpawn } from './lineage';
import { reattributeDuring } from './observations';
import type { Occurrence } from './occurrence';
import { deletionTime, findSession, mainOf, sessionById, type SessionKey } from './sessions';

const CREATING_TRIGGERS = new Set(['startup', 'clear', 'fork']);

/** The event is from before its session was deleted, or would bring back a part of what was. */
export function predatesDeletion(ledger: Ledger, { keys, time }: Arrival): boolean {
  if (!keys || !ledger.get('SELECT 1 FROM tombstones')) return false;
  const deletedSince = (key: SessionKey): boolean => time <= (deletionTime(ledger, key) ?? -Infinity);
  if (deletedSince(keys.own)) return true;
  if (findSession(ledger, keys.own)) return false;
  return deletedSince(mainOf(keys.own)) || (keys.parent !== undefined && deletedSince(keys.parent));
}

/** Returns the event's session, after applying any creation record that the event holds. */
export function placeSession(ledger: Ledger, arrival: Arrival): number | null {
  const { event, keys, declared, capture, time, imported } = arrival;
  if (!keys) return null;
  const id = meetSession(ledger, keys.own, time, !imported);
  if (imported) return id;
  const start = event.type === 'session.start' ? event : undefined;
  if (start?.session.agent) recordOwnAgent(ledger, { ...keys.own, agent: start.session.agent.id }, id);

  const isFork = start?.trigger === 'fork' || declared.forkedFrom !== undefined;
  // A parent that was deleted after this event must not come back as an empty session.
  const parentLives = keys.parent && time > (deletionTime(ledger, keys.parent) ?? -Infinity);
  if (keys.parent && parentLives && declared.edge && !isFork) {
    const parent = meetSession(ledger, keys.parent, time, true);
    const wasPlaced = sessionById(ledger, id).creation === 'seen';
    recordSpawn(ledger, id, { parent, edge: declared.edge, call: capture.spawnCall ?? null });
    if (!wasPlaced && declared.edge === 'session_spawn')
      reattributeDuring(ledger, sessionById(ledger, id).started_at);
  } else if (start && CREATING_TRIGGERS.has(start.trigger)) {
    recordCreation(ledger, id);
  }
  return id;
}

/** A subagent's event that names another session's `tool.before` as its parent, in either order of arrival. */
export function linkToSpawningCall(ledger: Ledger, event: AhpEvent, at: Occurrence): void {
  if (event.session?.agent && at.session !== null) {
    const parent = findEvent(ledger, at.source, event.parentEventId);
    if (parent?.type === 'tool.before') link(ledger, at.session, parent.session_id, parent.call_id);
  }
  if (event.type !== 'tool.before') return;
  const waiting = ledger.all<{ id: number; session_id: number; type: string }>(
    'SELECT id, session_id, type FROM events WHERE source_id = ? AND parent = ? AND session_id NOTNULL',
    at.source,
    event.id,
  );
  for (const child of waiting) {
    link(ledger, child.session_id, at.session, at.call);
    if (child.type !== 'file.changed' || child.session_id !== at.session) continue;
    ledger.run('UPDATE events SET call_id = ? WHERE id = ? AND call_id IS NULL', at.call, child.id);
    ledger.run('UPDATE receipts SET call_id = ? WHERE event_id = ? AND call_id IS NULL', at.call, child.id);
  }
}

function link(ledger: Ledger, child: number, parent: number | null, call: number | null): void {
  if (parent === null || parent === child || sessionById(ledger, child).native_agent === '') return;
  const [nativeCall = null] = ledger.column<string>('SELECT native_id FROM calls WHERE id = ?', call);
  recordSpawn(ledger, child, { parent, edge: 'task_spawn', call: nativeCall });
}
