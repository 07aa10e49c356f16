import { openCallsOldestFirst } from '../../store/open-calls';
import type { AdapterContext, ShellMarker } from '../kit/define-agent';
import { fieldsOf } from '../kit/payload';
import { SessionFolder } from './session-folder';

/**
 * In a root's shell the variable holds the session's id. In a subagent's shell it holds an id that no hook is told,
 * which we look up in the transcripts of the sessions whose subagents have a call open.
 */
export function readShellMarker({ env, store, source }: AdapterContext): ShellMarker {
  const named = env.COPILOT_AGENT_SESSION_ID;
  if (!named) return { session: named };
  const roots = openCallsOldestFirst(store)
    .map(({ reporter }) => reporter)
    .filter(
      (reporter) => reporter.source === source && reporter.session.agent && reporter.session.id !== named,
    )
    .map(({ session }) => session.id);
  for (const root of new Set(roots)) {
    const agent = new SessionFolder(env, root)
      .rows('session.usage_record')
      .find(({ data }) => fieldsOf(fieldsOf(data.usage).accounting).sourceSessionId === named)?.agent;
    if (agent !== undefined) return { session: root, agent };
  }
  return { session: named };
}
