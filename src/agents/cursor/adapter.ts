import { homeOf } from '../kit/agent-files';
import { sessionEnded, SETTLE_OWN_CALLS } from '../kit/common-signals';
import { isFirstDelivery } from '../kit/first-delivery';
import {
  type Fields,
  fieldsOf,
  requiredPrompt,
  requiredText,
  skipUnknownEvent,
  textOf,
} from '../kit/payload';
import type { AdapterContext, Report, ReportedSession, Signal } from '../kit/signal';
import { SOURCES } from '../sources';
import { type Family, noteRoot, placeCaller, subagentStopped, turnStopped } from './subagents';
import { callSignals, isFromEditor, nativePath } from './tools';
import { transcriptsFolder } from './transcripts';

const SOURCE = SOURCES.cursor;

export function translate(input: unknown, { env, store }: AdapterContext): Report[] {
  const payload = fieldsOf(input);
  const event = requiredText(payload, 'hook_event_name');
  const session = sessionOf(payload, env);
  const signals = signalsOf(event, payload, session);
  if (!signals) return [];
  const { generation_id, subagent_id, agent_transcript_path, loop_count, duration_ms } = payload;
  const identity = [
    event,
    session.id,
    generation_id,
    subagent_id,
    agent_transcript_path,
    loop_count,
    duration_ms,
  ];
  if (!isFirstDelivery(store, [SOURCE, ...identity, signals])) return [];

  const report: Report = {
    source: SOURCE,
    harness: { name: 'cursor', version: textOf(payload.cursor_version) ?? 'unknown' },
    session,
    turn: textOf(generation_id),
    isEditorChat: isFromEditor(payload),
    signals: [{ type: 'check-saves' }, ...signals],
  };
  const home = textOf(homeOf(env));
  const transcripts = transcriptsFolder(textOf(payload.transcript_path), home, session.project);
  return withSubagents(event, payload, { store, report, transcripts });
}

function withSubagents(event: string, payload: Fields, family: Family): Report[] {
  const { report } = family;
  switch (event) {
    case 'sessionStart':
    case 'beforeSubmitPrompt':
      noteRoot(family);
      return [report];
    case 'subagentStop':
      return [report, ...subagentStopped(family, payload)];
    case 'stop':
    case 'sessionEnd':
      return [report, ...turnStopped(family, event === 'sessionEnd' || payload.status === 'aborted')];
    default:
      return [...placeCaller(family), report];
  }
}

/** `cwd` may be empty, and so may the list of the workspace's folders. */
function sessionOf(payload: Fields, env: NodeJS.ProcessEnv): ReportedSession {
  const folderOf = (value: unknown): string | undefined => textOf(nativePath(textOf(value) ?? ''));
  const roots: unknown[] = Array.isArray(payload.workspace_roots) ? payload.workspace_roots : [];
  const [project = folderOf(env.CURSOR_PROJECT_DIR), ...otherProjects] = roots.flatMap(
    (root) => folderOf(root) ?? [],
  );
  return {
    id: requiredText(payload, 'conversation_id'),
    cwd: folderOf(payload.cwd) ?? project,
    project,
    otherProjects,
  };
}

/** Nothing for an event that is not our concern. */
function signalsOf(event: string, payload: Fields, { cwd }: ReportedSession): Signal[] | undefined {
  switch (event) {
    case 'sessionStart':
      return [{ type: 'session-start', trigger: 'startup' }];
    case 'sessionEnd':
      return sessionEnded(payload);
    case 'beforeSubmitPrompt':
      return [SETTLE_OWN_CALLS, { type: 'turn-start', prompt: requiredPrompt(payload) }];
    case 'stop': {
      const outcome =
        payload.status === 'aborted' ? 'cancelled' : payload.status === 'error' ? 'failed' : 'completed';
      return [SETTLE_OWN_CALLS, { type: 'turn-end', outcome }];
    }
    case 'subagentStop': {
      // `subagent_id` is the id of the call, which may get no end of its own.
      const id = textOf(payload.subagent_id);
      const outcome =
        payload.status === 'aborted' ? 'cancelled' : payload.status === 'error' ? 'error' : 'ok';
      return id === undefined
        ? []
        : [{ type: 'call-end', call: { id, tool: 'Task', kind: 'spawn' }, outcome }];
    }
    case 'preToolUse':
    case 'postToolUse':
    case 'postToolUseFailure': {
      const signals = callSignals(event, payload, cwd);
      return signals.length > 0 ? signals : undefined;
    }
    default:
      skipUnknownEvent(event, payload);
      return undefined;
  }
}
