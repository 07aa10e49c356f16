/** The events about a session or a turn. */
import { ABANDON_CALLS, triggerOf } from '../kit/common-signals';
import { requiredPrompt, requiredText, textOf } from '../kit/payload';
import type { Signal } from '../kit/signal';
import type { Hook } from './hook';

export function sessionStarted({ payload }: Hook): Signal[] {
  const cause = requiredText(payload, 'source');
  const permissionMode = textOf(payload.permission_mode);
  const start: Signal = { type: 'session-start', trigger: triggerOf(cause), permissionMode };
  return cause === 'resume' ? [ABANDON_CALLS, start] : [start];
}

/** A subagent's prompt is not the person's words. */
export function promptSubmitted({ payload, agent }: Hook): Signal[] {
  return [{ type: 'turn-start', prompt: agent ? undefined : textOf(requiredPrompt(payload)) }];
}

export const subagentStarted = (hook: Hook): Signal[] => [...linkToParent(hook), { type: 'turn-start' }];

/** A subagent may begin before the call that spawned it has ended. That call's end sends the link again, with its id. */
function linkToParent({ session, agent, rollout }: Hook): Signal[] {
  const header = rollout?.header ?? {};
  const parent = textOf(header.parent_thread_id);
  if (!agent || header.id !== agent.id || parent === undefined) return [];
  const title = textOf(header.agent_path)?.split('/').at(-1) ?? textOf(header.agent_nickname);
  return [
    { type: 'subagent-link', child: agent, parentAgent: parent === session ? undefined : parent, title },
  ];
}
