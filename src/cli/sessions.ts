/** How a `<session>` argument names a session. */
import { shellMarkersIn } from '../agents/shell-markers';
import { Refusal } from '../model/refusal';
import type { SessionRecord } from '../model/session';
import { commandsAround } from '../recorder/spawning-session';
import type { Api } from '../service/api';
import { currentFolder, thisMachine } from './machine';

export const SESSION_HELP = `its id or the start of it, the agent's own id, "last" or "self"`;

/**
 * `last` is the newest root with changes in this checkout, and `self` the root whose shell runs this command, unless an
 * agent gave a session that very id.
 */
export function sessionNamed(api: Api, name: string): string {
  if (name !== 'last' && name !== 'self') return name;
  const sessions = api.sessions();
  if (sessions.some(({ nativeId }) => nativeId === name)) return name;
  return name === 'last' ? api.lastRoot(currentFolder()) : ownRoot(sessions);
}

function ownRoot(sessions: readonly SessionRecord[]): string {
  const { store, env } = thisMachine();
  const reporter = commandsAround(store, env, new Date())[0]?.call.reporter;
  const own = sessions.find(
    ({ source, nativeId }) => source === reporter?.source && nativeId === reporter.session.id,
  );
  if (own) return own.root;
  throw new Refusal(
    shellMarkersIn(env, store).some(({ session }) => session)
      ? `"self" is not known: ${store.root} has no running command of this shell's session. The agent is not connected, or a sandbox bars the store.`
      : `"self" is not known: no agent runs this shell, or its agent does not tell it the session's id. Name the session instead.`,
  );
}
