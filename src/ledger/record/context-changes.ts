/** Records task and workspace events, and tracks the folder that relative paths resolve against. */
import { maskedTask, maskedWorkspace } from '../../capture/masked-event';
import { absolutePath } from '../../model/paths';
import type { AhpEvent, EventOf } from '../../protocol/events';
import type { Ledger } from '../database/ledger';
import type { Occurrence } from './occurrence';
import { addWorkingFolder } from './session-facts';

type ContextEvent = EventOf<`${'task' | 'workspace'}.change.${'before' | 'after'}`>;

/**
 * The event's own `cwd`, else the last one known for its session or for a subagent's main session. An event without a
 * session gets the last one known for its source.
 */
export function cwdOfEvent(
  ledger: Ledger,
  event: AhpEvent,
  source: number,
  session: number | null,
): string | null {
  if (event.session?.cwd) return absolutePath(event.session.cwd, null);
  const [cwd] =
    session === null
      ? ledger.column<string | null>('SELECT cwd FROM sources WHERE id = ?', source)
      : ledger.column<string | null>(
          `SELECT coalesce(own.cwd, main.cwd) FROM sessions own LEFT JOIN sessions main
             ON (main.native_session, main.native_agent, main.source_id) = (own.native_session, '', own.source_id)
           WHERE own.id = ?`,
          session,
        );
  return cwd ?? null;
}

export function recordCwd(ledger: Ledger, at: Pick<Occurrence, 'source' | 'session'>, cwd: string): void {
  if (at.session === null) {
    ledger.run('UPDATE sources SET cwd = ? WHERE id = ?', cwd, at.source);
    return;
  }
  const written = ledger.oncePerWrite(`folder ${at.session}`, () => ({ cwd: '' }));
  if (written.cwd === cwd) return;
  ledger.run('UPDATE sessions SET cwd = @cwd WHERE id = @id AND cwd IS NOT @cwd', { cwd, id: at.session });
  written.cwd = cwd;
}

/** Each payload is kept as it came, but for its credentials: proposals and results are never merged. */
export function recordContextChange(ledger: Ledger, event: ContextEvent, at: Occurrence): void {
  if (at.repeat) return;
  const payload =
    event.type === 'task.change.before' || event.type === 'task.change.after'
      ? maskedTask(event.task)
      : maskedWorkspace(event.workspace);
  ledger.run(
    'INSERT INTO context_changes (event_id, session_id, payload) VALUES (?, ?, ?)',
    at.event,
    at.session,
    JSON.stringify(payload),
  );
  if (event.type !== 'workspace.change.after') return;
  const { cwd, workspaceRoots = [] } = event.workspace.change;
  if (cwd !== undefined) recordCwd(ledger, at, absolutePath(cwd, at.cwd));
  for (const folder of cwd === undefined ? workspaceRoots : [cwd, ...workspaceRoots]) {
    if (at.session !== null) addWorkingFolder(ledger, at.session, absolutePath(folder, at.cwd));
  }
}
