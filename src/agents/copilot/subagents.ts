/** What only the transcript knows of a subagent: the call that started it, its title and the id that its shell gets. */
import { listOpenCalls, readOpenCall } from '../../capture/open-calls';
import { readNote, writeNote } from '../../store/notes';
import type { Store } from '../../store/paths';
import { fieldsOf, textOf } from '../payload';
import type { ShellMarker } from '../shell-markers';
import type { SubagentLink } from '../signal';
import { SessionFolder } from './session-folder';
import { knownSubagent, noteName, SOURCE, type Speaker } from './speaker';
import { callSignature, spawnCallId } from './tools';

/** The links that have not been reported yet. Each is given once, so that it cannot bring a deleted subagent back. */
export function newLinks(
  store: Store,
  root: string,
  folder: SessionFolder,
): { child: Speaker; link: SubagentLink }[] {
  return folder.rows('subagent.started').flatMap(({ agent: id = '', data }) => {
    // A fork's transcript begins with its origin's subagents.
    const child = knownSubagent(store, id);
    if (!child?.agent || child.root !== root || readNote(store, noteName('linked', id))) return [];
    const start = folder.rows('tool.execution_start').find((row) => row.data.toolCallId === data.toolCallId);
    const signature = start && callSignature(textOf(start.data.toolName) ?? '', start.data.arguments);
    writeNote(store, noteName('linked', id), true);
    const link: SubagentLink = {
      type: 'subagent-link',
      child: child.agent,
      call: signature && spawnCallId(signature, child.parentAgent, child.spawnTurn),
      parentAgent: child.parentAgent,
      title: textOf(data.agentDescription) ?? textOf(data.agentDisplayName),
    };
    return [{ child, link }];
  });
}

/** A subagent's shell names it by an id that no hook has. The transcript of a session with an open call may know it. */
export function resolveCopilotMarker(marker: ShellMarker, store: Store, env: NodeJS.ProcessEnv): ShellMarker {
  if (marker.source !== SOURCE || !marker.session) return marker;
  const roots = listOpenCalls(store)
    .flatMap((key) => readOpenCall(store, key)?.origin ?? [])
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
