import { resolve } from 'node:path';
import { TURN_COMPLETED } from '../kit/common-signals';
import { agentOf, type CallMarks, newCallId, pairedCall, signatureOf, targetOf } from '../kit/pairing';
import { changedPayload, type Fields, fieldsOf, requiredList, requiredText, textOf } from '../kit/payload';
import type { Call, CallOutcome, Report, Signal, Todo } from '../kit/signal';
import { accountOf, candidatePaths } from './edits';
import { openCalls, report, type Session } from './session';
import { noteBackground } from './settling';
import { noteSpawn, ownerOf, subagentStarted } from './subagents';
import {
  EDIT_TOOLS,
  SHELL_TOOL,
  SPAWN_TOOL,
  TELLING_TOOLS,
  TRACKER_TOOLS,
  UNWATCHED_TOOLS,
} from './tool-names';
import { textIn } from './transcript';

interface ToolUse extends CallMarks {
  tool: string;
  input: Fields;
}

/** Each gives the process group. They are anchored, since a command's output lies between the two ends. */
const IN_BACKGROUND = [
  /^Command (?:moved to background \(|is running in background\. )PID: (\d+)/,
  /\nBackground PIDs: [\d, ]+\nProcess Group PGID: (\d+)$/,
];
const FAILED = /\n(?:Exit Code|Signal): \w+(?:\nBackground PIDs: .*)?\nProcess Group PGID: \d+$/;
const CANCELLED = /^Command was (?:automatically )?cancelled/;

export function callStarted(session: Session, payload: Fields): Report[] {
  const use = useOf(payload);
  if (UNWATCHED_TOOLS.includes(use.tool) || TELLING_TOOLS.includes(use.tool)) return [];
  const agent = ownerOf(session, use.signature);
  const start: Signal = { type: 'call-start', call: callOf(session, use, newId(session, use)) };
  return [report(session, agent, agent === undefined ? [start] : [subagentStarted(session, agent), start])];
}

export function callEnded(session: Session, payload: Fields): Report[] {
  const use = useOf(payload);
  if (UNWATCHED_TOOLS.includes(use.tool)) return [];
  if (payload.tool_response === undefined) throw changedPayload('The payload has no "tool_response"');
  const response = fieldsOf(payload.tool_response);
  if (TELLING_TOOLS.includes(use.tool)) return response.error ? [] : told(session, use, response);

  const open = pairedCall(openCalls(session), use);
  const agent = open ? agentOf(open) : ownerOf(session, use.signature);
  const call = callOf(session, use, open?.id ?? newId(session, use), response);
  const text = call.kind === 'shell' ? unwrapped(textIn(response.llmContent)) : '';
  const group = IN_BACKGROUND.map((pattern) => pattern.exec(text)?.[1]).find(Boolean);
  if (group !== undefined) noteBackground(session, call.id, Number(group));
  const outcome: CallOutcome = CANCELLED.test(text)
    ? 'cancelled'
    : response.error || FAILED.test(text)
      ? 'error'
      : 'ok';
  return [report(session, agent, [{ type: 'call-end', call, outcome, background: group !== undefined }])];
}

const unwrapped = (text: string): string =>
  text.replace(/^<untrusted_context>\n|\n<\/untrusted_context>$/g, '');

function useOf(payload: Fields): ToolUse {
  const tool = requiredText(payload, 'tool_name');
  const input = fieldsOf(payload.tool_input);
  return {
    tool,
    input,
    signature: signatureOf(tool, input),
    target: targetOf(tool, textOf(input.file_path)),
  };
}

const newId = (session: Session, use: ToolUse): string =>
  use.tool === SPAWN_TOOL ? noteSpawn(session, use.signature) : newCallId(use);

function callOf({ cwd }: Session, { tool, input }: ToolUse, id: string, response?: Fields): Call {
  if (EDIT_TOOLS.includes(tool)) {
    const account = response && accountOf(response);
    const paths = account ? [account.path] : candidatePaths(input, cwd);
    // A path that is named at the end counts as written, so only the likeliest candidate is.
    return { id, tool, kind: 'edit', paths: response && !account ? paths.slice(0, 1) : paths, account };
  }
  if (tool === SHELL_TOOL) {
    const folder = textOf(input.dir_path);
    return {
      id,
      tool,
      kind: 'shell',
      command: textOf(input.command),
      folder: folder && resolve(cwd, folder),
    };
  }
  if (tool !== SPAWN_TOOL) return { id, tool, kind: 'other' };
  return { id, tool, kind: 'spawn', description: textOf(input.agent_name), prompt: textOf(input.prompt) };
}

function told(session: Session, { tool, input, signature }: ToolUse, response: Fields): Report[] {
  // The tracker is one list for the whole session, and each result shows all of it.
  if (TRACKER_TOOLS.includes(tool))
    return [
      report(session, undefined, [{ type: 'todos', todos: todosIn(fieldsOf(response.returnDisplay)) }]),
    ];

  const agent = ownerOf(session, signature);
  if (tool === 'write_todos') return [report(session, agent, [{ type: 'todos', todos: todosIn(input) }])];
  if (tool === 'update_topic') {
    const title = textOf(input.title);
    return title ? [{ ...report(session, agent, [{ type: 'label' }]), facts: { title } }] : [];
  }
  if (agent === undefined) return [];
  return [report(session, agent, [subagentStarted(session, agent), TURN_COMPLETED])];
}

function todosIn(fields: Fields): Todo[] {
  return requiredList(fields, 'todos').map((todo) => ({
    title: requiredText(todo, 'description').trim(),
    status: requiredText(todo, 'status'),
  }));
}
