import { resolve } from 'node:path';
import { type Fields, fieldsOf, requiredText, textOf } from '../payload';
import type { Call, CallOutcome, Signal, Subagent } from '../signal';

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
  const call = callOf(payload);
  if (!call) return [];
  const end: Signal = { type: 'call-end', call, outcome };
  const child = textOf(fieldsOf(payload.tool_response).agentId);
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
  const calls = Array.isArray(payload.tool_calls) ? payload.tool_calls.map(fieldsOf) : [];
  return calls
    .filter((call) => PATH_FIELDS.has(textOf(call.tool_name) ?? ''))
    .map((call) => ({
      type: 'settle',
      which: { calls: [requiredText(call, 'tool_use_id')] },
      as: SUCCESS_TEXT.test(textOf(call.tool_response) ?? '') ? 'unclosed' : 'denied',
    }));
}

function callOf(payload: Fields): Call | undefined {
  const tool = requiredText(payload, 'tool_name');
  const pathField = PATH_FIELDS.get(tool);
  if (pathField === undefined && tool !== 'Agent') return undefined;

  const id = requiredText(payload, 'tool_use_id');
  const input = fieldsOf(payload.tool_input);
  if (pathField === undefined) {
    return { id, tool, kind: 'spawn', description: textOf(input.description), prompt: textOf(input.prompt) };
  }
  const path = resolve(requiredText(payload, 'cwd'), requiredText(input, pathField));
  return { id, tool, kind: 'edit', paths: [path] };
}
