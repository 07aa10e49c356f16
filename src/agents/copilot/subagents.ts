/** What only the transcript knows of a subagent: its title, and the call that started it. */
import { readNote, writeNote } from '../../store/notes';
import type { Store } from '../../store/paths';
import { textOf } from '../kit/payload';
import type { SubagentLink } from '../kit/signal';
import type { SessionFolder } from './session-folder';
import { knownSubagent, noteName, type Speaker } from './speaker';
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
