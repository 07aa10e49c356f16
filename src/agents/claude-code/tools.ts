import { resolve } from 'node:path';
import { type Fields, fieldsOf, listOf, requiredText, textOf } from '../kit/payload';
import type { Call, CallOutcome, Signal, Subagent } from '../kit/signal';
import { TASK_TOOLS, taskChanged } from './tasks';

/** They read, wait, plan or talk. None of them writes in the project. */
// prettier-ignore
export const UNWATCHED_TOOLS = [
  'Read', 'Glob', 'Grep', 'LS', 'LSP', 'NotebookRead', 'WebFetch', 'WebSearch', 'ToolSearch', 'Skill',
  'ListMcpResourcesTool', 'ReadMcpResourceTool', 'AskUserQuestion', 'EnterPlanMode', 'ExitPlanMode',
  'SendMessage', 'TodoWrite', 'TaskGet', 'TaskList', 'TaskOutput', 'TaskStop', 'BashOutput', 'KillShell',
  'Sleep', 'ScheduleWakeup', 'CronCreate', 'CronDelete', 'CronList', 'StructuredOutput',
];

/** The member of `tool_input` in which each edit tool names its file. */
const PATH_FIELDS: ReadonlyMap<string, string> = new Map([
  ['Write', 'file_path'],
  ['Edit', 'file_path'],
  ['NotebookEdit', 'notebook_path'],
]);

const SUCCESS_TEXT =
  /^(File created successfully|The file .* has been updated|(Updated|Inserted|Deleted) cell)/;

export function callStarted(payload: Fields): Signal[] {
  const call = callOf(payload);
  return call ? [{ type: 'call-start', call }] : [];
}

export function callEnded(payload: Fields, outcome: CallOutcome, caller: Subagent | undefined): Signal[] {
  if (TASK_TOOLS.includes(requiredText(payload, 'tool_name')))
    return outcome === 'ok' ? taskChanged(payload) : [];
  const call = callOf(payload);
  if (!call) return [];
  const response = fieldsOf(payload.tool_response);
  const end: Signal = { type: 'call-end', call, outcome, background: 'backgroundTaskId' in response };
  const child = textOf(response.agentId);
  if (call.kind !== 'spawn' || child === undefined) return [end];
  const link: Signal = {
    type: 'subagent-link',
    child: { id: child, type: textOf(fieldsOf(payload.tool_input).subagent_type) },
    call: call.id,
    parentAgent: caller?.id,
    title: call.description,
  };
  return [link, end];
}

/**
 * A call that is still open at its batch's end got no PostToolUse, so it was denied. The exception
 * is one whose answer tells of success: there our PostToolUse hook was lost, and the change is real.
 */
export function batchEnded(payload: Fields): Signal[] {
  return listOf(payload.tool_calls)
    .filter((call) => isRecorded(textOf(call.tool_name) ?? ''))
    .map((call) => ({
      type: 'settle',
      which: { calls: [requiredText(call, 'tool_use_id')] },
      as: SUCCESS_TEXT.test(textOf(call.tool_response) ?? '') ? 'unclosed' : 'denied',
    }));
}

const isRecorded = (tool: string): boolean => !UNWATCHED_TOOLS.includes(tool) && !TASK_TOOLS.includes(tool);

function callOf(payload: Fields): Call | undefined {
  const tool = requiredText(payload, 'tool_name');
  if (!isRecorded(tool)) return undefined;

  const id = requiredText(payload, 'tool_use_id');
  const input = fieldsOf(payload.tool_input);
  const pathField = PATH_FIELDS.get(tool);
  if (pathField !== undefined) {
    return {
      id,
      tool,
      kind: 'edit',
      paths: [resolve(requiredText(payload, 'cwd'), requiredText(input, pathField))],
    };
  }
  if (tool === 'Agent' || tool === 'Task') {
    return { id, tool, kind: 'spawn', description: textOf(input.description), prompt: textOf(input.prompt) };
  }
  const isShell = tool === 'Bash' || tool === 'PowerShell';
  return isShell ? { id, tool, kind: 'shell', command: textOf(input.command) } : { id, tool, kind: 'other' };
}
