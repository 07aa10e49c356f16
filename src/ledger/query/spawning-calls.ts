import type { Ledger } from '../database/ledger';

/**
 * The calls that may have spawned `child`: its parent's, and those of the parent's subagents. A shell knows only its
 * session's id, so a session that a subagent starts names the main session as its parent.
 */
const CALLERS = `FROM sessions child
  JOIN sessions spawner ON spawner.id = child.spawner_id
  JOIN sessions caller ON caller.native_session = spawner.native_session AND caller.source_id = spawner.source_id
    AND (caller.id = spawner.id OR spawner.native_agent = '')
  JOIN calls ON calls.session_id = caller.id
  WHERE child.id = ?`;

const NO_CALL_NAMED =
  "child.spawn_call IS NULL AND child.edge = 'session_spawn' AND calls.started_at <= child.started_at";

const BEST_EVIDENCE_FIRST = [
  // The usual case by itself, which spares a look at each of the subagent's siblings.
  "child.edge = 'task_spawn' AND caller.id = child.spawner_id AND calls.native_id = child.spawn_call",
  'calls.native_id = child.spawn_call',
  `${NO_CALL_NAMED} AND calls.watched_until >= child.started_at`,
  `${NO_CALL_NAMED} AND calls.command NOTNULL AND coalesce(calls.ended_at >= child.started_at, 1)`,
];

/**
 * The call that spawned a session, if an identifier names it. Otherwise the parent's commands that were running when
 * the session began. Those never make an edge: they only say which call may have been waiting for the session.
 */
export function spawningCalls(ledger: Ledger, session: number): number[] {
  for (const condition of BEST_EVIDENCE_FIRST) {
    const calls = ledger.column<number>(`SELECT calls.id ${CALLERS} AND ${condition}`, session);
    if (calls.length > 0) return calls;
  }
  return [];
}

/** A call that was open when the session began, has a detail but no command, and has no known child or change. */
const OPEN_AND_UNEXPLAINED = `child.spawn_call IS NULL AND calls.started_at <= child.started_at
  AND coalesce(calls.ended_at >= child.started_at, 1) AND calls.detail NOTNULL AND calls.command IS NULL
  AND NOT EXISTS (SELECT 1 FROM sessions other WHERE other.spawner_id = caller.id AND other.spawn_call = calls.native_id)
  AND NOT EXISTS (SELECT 1 FROM receipts WHERE receipts.session_id = caller.id AND call_id = calls.id)`;

/** As `spawningCalls`, with a wider guess if that finds none. For uses like erasing, where too many beats too few. */
export function possibleSpawningCalls(ledger: Ledger, session: number): number[] {
  const known = spawningCalls(ledger, session);
  return known.length > 0
    ? known
    : ledger.column<number>(`SELECT calls.id ${CALLERS} AND ${OPEN_AND_UNEXPLAINED}`, session);
}
