import type { Store } from '../../store/paths';
import { SETTLE_OWN_CALLS, TURN_COMPLETED } from '../kit/common-signals';
import { isFirstDelivery } from '../kit/first-delivery';
import {
  type Fields,
  fieldsOf,
  requiredPrompt,
  requiredText,
  skipUnknownEvent,
  textOf,
} from '../kit/payload';
import type { AdapterContext, Report, Signal, Subagent } from '../kit/signal';
import { SOURCES } from '../sources';
import { recall, remember } from './notes';
import { asSubagent, isSubagentTask, spawnEnded, spawnStarted, subagentStarted } from './subagents';
import { callEnded, callOf, todosOf } from './tools';

const SOURCE = SOURCES.vscode;

const CHECK_SAVES: Signal = { type: 'check-saves' };

export function translate(input: unknown, { store }: AdapterContext): Report[] {
  const payload = fieldsOf(input);
  // Some of VS Code's documentation spells these two in camel case.
  const event = textOf(payload.hookEventName) ?? requiredText(payload, 'hook_event_name');
  const id = textOf(payload.sessionId) ?? requiredText(payload, 'session_id');
  const { tool_use_id, agent_id, prompt } = payload;
  const identity = [SOURCE, id, event, requiredText(payload, 'timestamp'), tool_use_id, agent_id, prompt];
  if (!isFirstDelivery(store, identity)) return [];

  const cwd = textOf(payload.cwd);
  const report: Report = {
    source: SOURCE,
    harness: { name: 'vscode', version: 'unknown' },
    session: { id, cwd, project: cwd },
    turn: recall(store, 'turn', [id]) ?? undefined,
    isEditorChat: true,
    signals: [CHECK_SAVES],
  };
  return reportsOf(event, payload, report, store);
}

function reportsOf(event: string, payload: Fields, report: Report, store: Store): Report[] {
  const saying = (...signals: Signal[]): Report => ({ ...report, signals: [CHECK_SAVES, ...signals] });
  const { id } = report.session;
  switch (event) {
    case 'SessionStart':
      return [saying({ type: 'session-start', trigger: payload.source === 'new' ? 'startup' : 'resume' })];
    case 'UserPromptSubmit': {
      const prompt = requiredPrompt(payload);
      if (isSubagentTask(store, report, prompt)) return [];
      const turn = requiredText(payload, 'timestamp');
      remember(store, 'turn', [id], turn);
      return [{ ...saying(SETTLE_OWN_CALLS, { type: 'turn-start', prompt }), turn }];
    }
    case 'PreToolUse': {
      const call = callOf(payload);
      if (call?.kind === 'spawn') spawnStarted(store, report, call);
      return [call ? saying({ type: 'call-start', call }) : report];
    }
    case 'PostToolUse': {
      const call = callOf(payload);
      if (!call) return [saying(...todosOf(payload))];
      return [
        ...(call.kind === 'spawn' ? spawnEnded(store, report, call) : []),
        saying(callEnded(call, payload)),
      ];
    }
    case 'SubagentStart':
      // Its task may come next without a transcript, and is then known as VS Code's by this note.
      if (report.turn === undefined) remember(store, 'turn', [id], null);
      return [subagentStarted(store, report, subagentOf(payload))];
    case 'SubagentStop':
      return [
        asSubagent(store, report, subagentOf(payload), [CHECK_SAVES, SETTLE_OWN_CALLS, TURN_COMPLETED]),
      ];
    case 'Stop':
      return [saying(SETTLE_OWN_CALLS, TURN_COMPLETED)];
    default:
      return skipUnknownEvent(event, payload);
  }
}

const subagentOf = (payload: Fields): Subagent => ({
  id: requiredText(payload, 'agent_id'),
  type: textOf(payload.agent_type),
});
