/** Where and when our own code saw each session. Resuming runs a program, so it rests on nothing that a producer said. */
import { absolutePath } from '../../model/paths';
import type { Ledger } from '../database/ledger';
import { findSessionId } from '../database/session-rows';
import type { Arrival } from '../record/arrival';

const SIGNS_OF_LIFE = new Set(['session.start', 'session.end', 'turn.start', 'turn.end', 'tool.before']);

/**
 * Call it only for an event of the hook or the history import. The folders are those of the latest start, because
 * agents look for a session where it was started. Without a start, they are the first that were seen. An event that
 * comes again writes nothing.
 */
export function recordResumePoint(ledger: Ledger, { event, keys, time }: Arrival): void {
  if (!keys || !SIGNS_OF_LIFE.has(event.type)) return;
  // Not the session of the event's row: a producer may have sent the same id first, for another session.
  const session = findSessionId(ledger, keys.own);
  if (session === undefined) return;
  ledger.run(
    `INSERT INTO resume_points (session_id, time, ended) VALUES (@session, @time, @ended)
     ON CONFLICT DO UPDATE SET time = @time, ended = @ended WHERE (time, ended) < (@time, @ended)`,
    { session, time, ended: Number(event.type === 'session.end') },
  );
  const { cwd, workspaceRoots } = event.session ?? {};
  if (!cwd) return;
  const isStart = event.type === 'session.start' && event.trigger !== 'compact';
  ledger.run(
    `UPDATE resume_points SET folder = @folder, project = @project, started_at = @start
     WHERE session_id = @session AND (folder IS NULL OR @start > coalesce(started_at, 0))`,
    {
      session,
      folder: absolutePath(cwd, null),
      project: absolutePath(workspaceRoots?.at(-1) ?? cwd, null),
      start: isStart ? time : null,
    },
  );
}
