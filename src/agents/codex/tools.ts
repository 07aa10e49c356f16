import { parseRow } from '../kit/json-rows';
import { patchCall } from '../kit/patch-paths';
import { type Fields, fieldsOf, requiredList, requiredText, textOf } from '../kit/payload';
import type { Call, CallOutcome, Signal, Subagent } from '../kit/signal';
import type { Rollout } from './rollout';

export const SHELL = 'Bash';

/** Codex runs a tool's namespace and its name together. */
const SPAWN = /^(collaboration|multi_agent_v1)?spawn_agent$/;

/** They read, wait, plan or talk. Any other tool may write. */
const UNWATCHED =
  /^(collaboration|multi_agent_v1|clock)|^(update_plan|view_image|tool_search|web_search|write_stdin|wait|list_agent_models|list_mcp_resources|list_mcp_resource_templates|read_mcp_resource|request_user_input(_async)?|send_message_to_user_async)$/;

/** A patch sent through the shell has an id of its own, but the rollout knows it by the shell call's. */
const NESTED = '/patch';

export const isNested = (call: string): boolean => call.endsWith(NESTED);
export const itemIdOf = (call: string): string => (isNested(call) ? call.slice(0, -NESTED.length) : call);

export const outcomeOf = (item: Fields | undefined): CallOutcome =>
  item?.status === 'failed' ? 'error' : 'ok';

/** A patch is file contents, also inside a command. */
export function shellCall(id: string, command?: string, folder?: string): Call {
  return {
    id,
    tool: SHELL,
    kind: 'shell',
    command: command?.includes('*** Begin Patch') ? undefined : command,
    folder,
  };
}

export function callOf(payload: Fields): Call | undefined {
  const tool = requiredText(payload, 'tool_name');
  if (UNWATCHED.test(tool) && !SPAWN.test(tool)) return undefined;

  const id = requiredText(payload, 'tool_use_id');
  const input = fieldsOf(payload.tool_input);
  if (tool === SHELL) return shellCall(id, textOf(input.command), requiredText(payload, 'cwd'));
  if (tool === 'apply_patch') {
    const shell = textOf(payload.parent_tool_use_id);
    const named = { id: shell === undefined ? id : shell + NESTED, tool };
    return patchCall(named, requiredText(input, 'command'), requiredText(payload, 'cwd'));
  }
  if (!SPAWN.test(tool)) return { id, tool, kind: 'other' };
  // Only v2 names its tasks, and its message is encrypted.
  const description = textOf(input.task_name);
  return { id, tool, kind: 'spawn', description, prompt: description ? undefined : textOf(input.message) };
}

export function callStarted(payload: Fields): Signal[] {
  const call = callOf(payload);
  if (!call) return [];
  const start: Signal = { type: 'call-start', call };
  // Codex applies this patch in place of running the command, whose end it never reports.
  return isNested(call.id)
    ? [{ type: 'call-end', call: shellCall(itemIdOf(call.id)), outcome: 'ok' }, start]
    : [start];
}

export function callEnded(
  payload: Fields,
  caller: Subagent | undefined,
  rollout: Rollout | undefined,
): Signal[] {
  if (payload.tool_name === 'update_plan') return [planOf(fieldsOf(payload.tool_input))];
  const call = callOf(payload);
  if (!call) return [];
  if (call.kind === 'shell') {
    // The payload has no exit code. The command may have been left running by an earlier turn.
    const outcome = outcomeOf(rollout?.itemOf(call.id));
    return [
      { type: 'call-end', call, outcome },
      { type: 'background-end', call: call.id },
    ];
  }
  const end: Signal = { type: 'call-end', call, outcome: 'ok' };
  if (call.kind !== 'spawn') return [end];

  const response = parseRow(textOf(payload.tool_response) ?? '');
  const child = textOf(response.agent_id) ?? textOf(rollout?.itemOf(call.id)?.agent_thread_id);
  if (child === undefined) return [end];
  const title = call.description ?? textOf(response.nickname);
  return [
    { type: 'subagent-link', child: { id: child }, call: call.id, parentAgent: caller?.id, title },
    end,
  ];
}

function planOf(input: Fields): Signal {
  const todos = requiredList(input, 'plan').map((item) => ({
    title: requiredText(item, 'step'),
    status: requiredText(item, 'status'),
  }));
  return { type: 'todos', todos };
}
