import type { AdapterInput } from '../kit/define-agent';
import { requiredText, skipUnknownEvent, textOf } from '../kit/payload';
import type { Report, Signal } from '../kit/signal';
import type { EndReader, EventRow, Statement } from './hook';
import { SessionFolder } from './session-folder';
import { speakerOf } from './speaker';

export async function translate(input: AdapterInput<EventRow, EndReader>): Promise<Report[]> {
  const { payload, env, store, source, events } = input;
  if (payload.hookName === 'permissionRequest') return [];
  // A subagent's start is the one event whose payload does not name it.
  const isSubagentStart = !('hook_event_name' in payload) && 'agentName' in payload;
  const event = isSubagentStart ? 'SubagentStart' : requiredText(payload, 'hook_event_name');
  if (event.startsWith('Subagent')) requiredText(payload, 'agent_id');

  const { isNew, ...speaker } = speakerOf(payload, store);
  const folder = new SessionFolder(env, speaker.root);
  const statements: Statement[] =
    (await events.get(event)?.handle({ ...input, speaker, folder })) ?? skipUnknownEvent(event, payload);
  if (isNew && speaker.agent) {
    const link: Signal = { type: 'subagent-link', child: speaker.agent, parentAgent: speaker.parentAgent };
    statements.unshift({ about: speaker, signals: [link] });
  }

  const place = { cwd: textOf(payload.cwd), project: textOf(env.COPILOT_PROJECT_DIR) };
  const pid = folder.pid();
  return statements
    .filter(({ signals }) => signals.length > 0)
    .map(({ about: { root, agent, turn }, signals, facts }) => ({
      source,
      harness: { name: 'copilot-cli', version: textOf(env.COPILOT_CLI_BINARY_VERSION) ?? 'unknown' },
      // A subagent may work in another folder than its parent.
      session: { id: root, agent, ...(agent?.id === speaker.agent?.id && place) },
      turn,
      pid,
      facts,
      signals,
    }));
}
