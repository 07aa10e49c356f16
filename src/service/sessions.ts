import type { SessionRecord } from '../ledger/model';
import { allSessions, membersOf, resolveSession } from '../ledger/session-queries';
import { sessionById } from '../ledger/sessions';
import type { Context } from './context';

export interface SessionsApi {
  /** Every session that is not deleted, in all workspaces. */
  sessions(): SessionRecord[];
  /** The session's root, then the root's descendants that are not deleted and, unless asked for, not archived. */
  lineage(session: string, includeArchived?: boolean): SessionRecord[];
}

export function sessionsApi({ ledger }: Context): SessionsApi {
  return {
    sessions: () => allSessions(ledger),

    lineage: (session, includeArchived = false) =>
      ledger.read(() => {
        const members = membersOf(ledger, sessionById(ledger, resolveSession(ledger, session)).root_id);
        return members.filter((member) => includeArchived || !member.archived);
      }),
  };
}
