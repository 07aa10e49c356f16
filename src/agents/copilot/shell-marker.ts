import { openCallsUnder } from '../../store/open-calls';
import type { Store } from '../../store/paths';
import { fieldsOf } from '../kit/payload';
import type { ShellMarker } from '../shell-markers';
import { SessionFolder } from './session-folder';
import { SOURCE } from './speaker';

/** A subagent's shell names it by an id that no hook has. The transcript of a session with an open call may know it. */
export function resolveCopilotMarker(marker: ShellMarker, store: Store, env: NodeJS.ProcessEnv): ShellMarker {
  if (marker.source !== SOURCE || !marker.session) return marker;
  const roots = openCallsUnder(store)
    .map(({ reporter }) => reporter)
    .filter(({ source, session }) => source === SOURCE && session.agent && session.id !== marker.session)
    .map(({ session }) => session.id);
  for (const root of new Set(roots)) {
    const agent = new SessionFolder(env, root)
      .rows('session.usage_record')
      .find(
        ({ data }) => fieldsOf(fieldsOf(data.usage).accounting).sourceSessionId === marker.session,
      )?.agent;
    if (agent !== undefined) return { source: SOURCE, session: root, agent };
  }
  return marker;
}
