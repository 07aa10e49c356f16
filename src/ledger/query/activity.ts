/** What one session did: its turns, calls, tasks and workspace changes. */
import type { CallRecord, TurnRecord } from '../../model/session';
import { formatTime } from '../../model/time';
import type { Task, Workspace } from '../../protocol/events';
import type { Ledger } from '../database/ledger';
import { countedTurns } from './numbered-turns';
import { IS_DISOWNED } from './receipts';

interface CallRow extends Pick<CallRecord, 'id' | 'command' | 'detail' | 'outcome'> {
  turn_id: number | null;
  tool: string | null;
  erased: number;
  started_at: number;
}

export function callsOf(
  ledger: Ledger,
  session: number,
  only?: number,
): (CallRecord & { turn: number | null })[] {
  const values = { session, only: only ?? null };
  const paths = Map.groupBy(
    ledger.all<{ call_id: number; path: string }>(
      `SELECT DISTINCT call_id, path FROM receipts
       WHERE session_id = @session AND call_id = coalesce(@only, call_id) AND NOT ${IS_DISOWNED} ORDER BY path`,
      values,
    ),
    (row) => row.call_id,
  );
  return ledger
    .all<CallRow>(
      `SELECT id, turn_id, tool, command, detail, erased, started_at, outcome FROM calls
       WHERE session_id = @session AND id = coalesce(@only, id) ORDER BY started_at, id`,
      values,
    )
    .map(({ id, turn_id, tool, command, detail, erased, started_at, outcome }) => ({
      id,
      turn: turn_id,
      tool: tool ?? 'Unknown tool',
      command,
      detail,
      erased: erased === 1,
      startedAt: formatTime(started_at),
      outcome,
      paths: (paths.get(id) ?? []).map((row) => row.path),
    }));
}

/** Oldest first. A turn with neither a prompt nor a call is left out. */
export function turnsOf(ledger: Ledger, session: number): TurnRecord[] {
  const calls = Map.groupBy(callsOf(ledger, session), (call) => call.turn);
  const turns = countedTurns(ledger, session).map(({ turn: id, ...turn }): TurnRecord => {
    const own = calls.get(id) ?? [];
    calls.delete(id);
    return { ...turn, id, calls: own };
  });
  const outsideTurns = [...calls.values()].flat();
  if (outsideTurns[0])
    turns.push({
      id: null,
      number: null,
      isContinuation: false,
      prompt: null,
      startedAt: outsideTurns[0].startedAt,
      outcome: null,
      calls: outsideTurns,
    });
  return turns.filter((turn) => turn.prompt !== null || turn.calls.length > 0);
}

export function promptOfTurn(ledger: Ledger, turn: number | null): string | null {
  return ledger.column<string | null>('SELECT prompt FROM turns WHERE id = ?', turn)[0] ?? null;
}

/** One task or workspace event. A proposed change is not known to have been applied. */
export type ContextChange = {
  event: number;
  time: string;
  phase: 'proposed' | 'applied';
  /** For a proposal: a result has arrived. */
  answered: boolean;
} & ({ kind: 'task'; task: Task } | { kind: 'workspace'; workspace: Workspace });

function selectContextChanges(ledger: Ledger, where: string, ...parameters: unknown[]): ContextChange[] {
  return ledger
    .all<{ id: number; type: string; time: number; payload: string; answered: number }>(
      `SELECT id, type, time, payload, EXISTS (
         SELECT 1 FROM events result WHERE result.source_id = events.source_id AND result.parent = events.native_id
           AND result.type = replace(events.type, '.before', '.after')) AS answered
       FROM events JOIN context_changes ON event_id = id WHERE ${where} ORDER BY time, id`,
      ...parameters,
    )
    .map(({ id, type, time, payload, answered }): ContextChange => {
      const phase = type.endsWith('.before') ? 'proposed' : 'applied';
      const common = {
        event: id,
        time: formatTime(time),
        phase,
        answered: phase === 'proposed' && answered === 1,
      } as const;
      return type.startsWith('task.')
        ? { ...common, kind: 'task', task: JSON.parse(payload) as Task }
        : { ...common, kind: 'workspace', workspace: JSON.parse(payload) as Workspace };
    });
}

export function contextChangesOf(ledger: Ledger, session: number): ContextChange[] {
  return selectContextChanges(ledger, 'context_changes.session_id = ?', session);
}

/** The task and workspace changes that come from an event: the event itself, those a tool event caused, and results. */
export function contextChangesFrom(ledger: Ledger, event: number): ContextChange[] {
  return selectContextChanges(
    ledger,
    `id IN (WITH RECURSIVE caused (id) AS (
       SELECT ? UNION ALL
       SELECT child.id FROM caused JOIN events cause USING (id)
       JOIN events child ON child.source_id = cause.source_id AND child.parent = cause.native_id
         AND child.session_id IS cause.session_id
       WHERE child.type GLOB CASE WHEN cause.type GLOB '*.change.before' THEN '*.change.after'
         WHEN cause.type GLOB 'tool.*' THEN '*.change.*' END)
     SELECT id FROM caused)`,
    event,
  );
}

/** For each session of the lineage, by public id: how many paths it changed itself, and how many moves it made. */
export function pathsTouched(ledger: Ledger, root: number): Map<string, { paths: number; moves: number }> {
  const rows = ledger.all<{ public_id: string; paths: number; moves: number }>(
    `SELECT public_id, count(DISTINCT path) AS paths, count(moved_from) AS moves
     FROM sessions JOIN receipts ON session_id = sessions.id
     WHERE root_id = ? AND +attribution NOTNULL AND git_operation IS NULL GROUP BY sessions.id`,
    root,
  );
  return new Map(rows.map((row) => [row.public_id, row]));
}

/** As `pathsTouched`, for the lineage as a whole. */
export function pathsTouchedInAll(ledger: Ledger, root: number): { paths: number; moves: number } {
  const [row] = ledger.all<{ paths: number; moves: number }>(
    `SELECT count(DISTINCT path) AS paths, count(moved_from) AS moves
     FROM sessions JOIN receipts ON session_id = sessions.id
     WHERE root_id = ? AND +attribution NOTNULL AND git_operation IS NULL`,
    root,
  );
  return row ?? { paths: 0, moves: 0 };
}

/** The public ids of the lineage's sessions that have tasks or workspace changes. */
export function sessionsWithContextChanges(ledger: Ledger, root: number): Set<string> {
  return new Set(
    ledger.column<string>(
      'SELECT public_id FROM sessions WHERE root_id = ? AND EXISTS (SELECT 1 FROM context_changes WHERE session_id = sessions.id)',
      root,
    ),
  );
}
