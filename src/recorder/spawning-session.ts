import { shellMarkersIn, type SourcedShellMarker } from '../agents/shell-markers';
import type { OpenCall, Reporter } from '../model/open-call';
import { CAPTURE_EXTENSION, SESSION_EXTENSION, type SessionExtension } from '../protocol/extensions';
import { listOpenCalls, readOpenCalls, sessionPrefix } from '../store/open-calls';
import type { Store } from '../store/paths';
import { isAbandoned } from './expire-calls';

/**
 * The extensions that declare a new session the child of the one whose shell started it, if there is one.
 * Variables pass through every level of nesting, so the parent is the one whose command began last.
 */
export function spawnExtensions(
  store: Store,
  child: Reporter,
  facts: SessionExtension | undefined,
  env: NodeJS.ProcessEnv,
  now: Date,
): Record<string, unknown> | undefined {
  // Only an open call can have started a session. Reading the markers loads every agent, and that code would stay in
  // the hook's compile cache, where it slows each later run.
  if (listOpenCalls(store).length === 0) return undefined;
  const nearest = commandsAround(store, env, now).find(
    ({ call: { reporter } }) => reporter.source !== child.source || reporter.session.id !== child.session.id,
  );
  if (!nearest) return undefined;

  const { marker, call } = nearest;
  const { source, session } = call.reporter;
  const namesCaller = marker.agent !== undefined || marker.call !== undefined;
  const parent = { source, id: session.id, agent: namesCaller ? session.agent?.id : undefined };
  return {
    [SESSION_EXTENSION]: { ...facts, edge: 'session_spawn', parent },
    ...(marker.call !== undefined && { [CAPTURE_EXTENSION]: { spawnCall: call.id } }),
  };
}

/** The open calls inside which a process with this environment may be running. The one that began last comes first. */
export function commandsAround(
  store: Store,
  env: NodeJS.ProcessEnv,
  now: Date,
): { marker: SourcedShellMarker; call: OpenCall }[] {
  return shellMarkersIn(env, store)
    .flatMap((marker) => commandsOf(store, marker, now).map((call) => ({ marker, call })))
    .sort((a, b) => b.call.since.localeCompare(a.call.since));
}

/** The marker's session's open calls that may have started a process, narrowed to its subagent and call if it names them. */
function commandsOf(
  store: Store,
  { source, session, agent, call }: SourcedShellMarker,
  now: Date,
): OpenCall[] {
  if (!session) return [];
  return readOpenCalls(store, sessionPrefix({ source, session: { id: session } }))
    .filter((open) => open.kind !== 'edit' && !isAbandoned(open, now))
    .filter(
      (open) =>
        (call ?? open.id) === open.id && (agent === undefined || agent === open.reporter.session.agent?.id),
    );
}
