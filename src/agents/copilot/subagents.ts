/** What only the transcript knows of a subagent: its title, and the call that started it. */
import { defineNote } from '../kit/notes';
import { textOf } from '../kit/payload';
import type { SubagentLink } from '../kit/signal';
import type { Hook, Statement } from './hook';
import { noteName, subagentNote } from './speaker';
import { callSignature, spawnCallId } from './tool-names';

const linkedNote = defineNote<string, true>((subagent) => noteName('linked', subagent));

/** Each link is reported only once, so that it cannot bring a deleted subagent back. */
export function unreportedLinks({ store, speaker, folder }: Hook): Statement[] {
  return folder.rows('subagent.started').flatMap(({ agent: id = '', data }) => {
    const child = subagentNote.recall(store, id);
    // A fork's transcript begins with the subagents of the session it was forked from, which have another root.
    if (!child?.agent || child.root !== speaker.root || linkedNote.recall(store, id)) return [];
    const start = folder.rows('tool.execution_start').find((row) => row.data.toolCallId === data.toolCallId);
    const signature = start && callSignature(textOf(start.data.toolName) ?? '', start.data.arguments);
    linkedNote.remember(store, id, true);
    const link: SubagentLink = {
      type: 'subagent-link',
      child: child.agent,
      call: signature && spawnCallId(signature, child.parentAgent, child.spawnTurn),
      parentAgent: child.parentAgent,
      title: textOf(data.agentDescription) ?? textOf(data.agentDisplayName),
    };
    return [{ about: child, signals: [link] }];
  });
}
