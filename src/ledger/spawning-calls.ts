import type { Ledger } from './database';

/**
 * The call that spawned a session, where an identifier names it. A shell may only say which session it belongs to;
 * then these are that session's watched calls that were open when the child began. They never make an edge.
 */
export function spawningCalls(ledger: Ledger, session: number): number[] {
  return ledger.column<number>(
    `SELECT calls.id FROM sessions child
     JOIN sessions spawner ON spawner.id = child.spawner_id
     JOIN sessions caller ON caller.native_session = spawner.native_session AND caller.source_id = spawner.source_id
       AND (caller.id = spawner.id OR spawner.native_agent = '')
     JOIN calls ON calls.session_id = caller.id AND calls.native_id = child.spawn_call
     WHERE child.id = @session
     UNION ALL
     SELECT calls.id FROM sessions child
     JOIN sessions spawner ON spawner.id = child.spawner_id
     JOIN sessions caller ON caller.native_session = spawner.native_session AND caller.source_id = spawner.source_id
       AND (caller.id = spawner.id OR spawner.native_agent = '')
     JOIN calls ON calls.session_id = caller.id AND calls.started_at <= child.started_at
       AND child.started_at <= coalesce(calls.watched_until, iif(calls.command NOTNULL, coalesce(calls.ended_at, child.started_at), NULL))
     WHERE child.id = @session AND child.spawn_call IS NULL AND child.edge = 'session_spawn'`,
    { session },
  );
}
