/** The events about a session or a turn. */
import { ABANDON_OWN_CALLS } from '../kit/common-signals';
import { requiredPrompt, requiredText } from '../kit/payload';
import type { Report } from '../kit/signal';
import { type Hook, reportWith } from './adapter';
import { turnNote } from './notes';
import { isSubagentTask } from './subagents';

export function sessionStarted(hook: Hook): Report[] {
  const trigger = hook.payload.source === 'new' ? 'startup' : 'resume';
  return [reportWith(hook, { type: 'session-start', trigger })];
}

/** VS Code gives its turns no ids, so the time of the prompt serves as one. */
export function promptSubmitted(hook: Hook): Report[] {
  const { payload, store, report } = hook;
  const prompt = requiredPrompt(payload);
  if (isSubagentTask(hook, prompt)) return [];
  const turn = requiredText(payload, 'timestamp');
  turnNote.remember(store, [report.session.id], turn);
  return [
    { ...report, turn, signals: [ABANDON_OWN_CALLS, ...report.signals, { type: 'turn-start', prompt }] },
  ];
}
