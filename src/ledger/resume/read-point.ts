import type { Ledger } from '../database/ledger';

/** What our own code saw of a conversation. */
export interface ResumePoint {
  /** The session's folder and its project's folder, at its latest start. */
  folder: string;
  project: string;
  /** When it was last heard of, and whether that was its end. */
  time: number;
  hasEnded: boolean;
}

/**
 * The session itself, or for a subagent the session that it belongs to. This goes by the agent's own ids, and not by
 * the lineage, to which a producer can add edges.
 */
export function conversationOf(ledger: Ledger, session: number): number {
  const [main] = ledger.column<number>(
    `SELECT main.id FROM sessions own JOIN sessions main
       ON (main.native_session, main.native_agent, main.source_id) = (own.native_session, '', own.source_id)
     WHERE own.id = ?`,
    session,
  );
  return main ?? session;
}

/** Undefined unless our own code saw both the session and its conversation's folder. */
export function resumePointOf(ledger: Ledger, session: number): ResumePoint | undefined {
  const row = ledger.get<Omit<ResumePoint, 'hasEnded'> & { ended: number }>(
    `SELECT folder, project, time, ended FROM resume_points JOIN sessions ON sessions.id = session_id
     WHERE session_id = ? AND native_agent = '' AND folder NOTNULL
       AND EXISTS (SELECT 1 FROM resume_points WHERE session_id = ?)`,
    conversationOf(ledger, session),
    session,
  );
  return row && { folder: row.folder, project: row.project, time: row.time, hasEnded: row.ended === 1 };
}
