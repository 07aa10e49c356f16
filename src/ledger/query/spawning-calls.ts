import type { Ledger } from '../database/ledger';

/** A shell knows its session but not its subagent, so a call of any of the session's subagents may be the one. */
const CALLERS = `FROM sessions child
  JOIN sessions spawner ON spawner.id = child.spawner_id
  JOIN sessions caller ON caller.native_session = spawner.native_session AND caller.source_id = spawner.source_id
    AND (caller.id = spawner.id OR spawner.native_agent = '')
  JOIN calls ON calls.session_id = caller.id
  WHERE child.id = ?`;

const UNNAMED =
  "child.spawn_call IS NULL AND child.edge = 'session_spawn' AND calls.started_at <= child.started_at";

const BEST_EVIDENCE_FIRST = [
  'calls.native_id = child.spawn_call',
  `${UNNAMED} AND calls.watched_until >= child.started_at`,
  `${UNNAMED} AND calls.command NOTNULL AND coalesce(calls.ended_at >= child.started_at, 1)`,
];

/**
 * The call that spawned a session, where an identifier names it. Otherwise the parent's commands that were
 * running when the session began. These never make an edge: they only say whose call was waiting for it.
 */
export function spawningCalls(ledger: Ledger, session: number): number[] {
  for (const condition of BEST_EVIDENCE_FIRST) {
    const calls = ledger.column<number>(`SELECT calls.id ${CALLERS} AND ${condition}`, session);
    if (calls.length > 0) return calls;
  }
  return [];
}

/** Open when the session began, with arguments, and is not known to have done anything else. */
const UNCLAIMED = `child.spawn_call IS NULL AND calls.started_at <= child.started_at
  AND coalesce(calls.ended_at >= child.started_at, 1) AND calls.detail NOTNULL AND calls.command IS NULL
  AND NOT EXISTS (SELECT 1 FROM sessions other WHERE other.spawner_id = caller.id AND other.spawn_call = calls.native_id)
  AND NOT EXISTS (SELECT 1 FROM receipts WHERE receipts.session_id = caller.id AND call_id = calls.id)`;

/** Where a call too many is better than one too few, as in erasing a prompt. */
export function possibleSpawningCalls(ledger: Ledger, session: number): number[] {
  const known = spawningCalls(ledger, session);
  return known.length > 0
    ? known
    : ledger.column<number>(`SELECT calls.id ${CALLERS} AND ${UNCLAIMED}`, session);
}
