import { resolve } from 'node:path';
import type { Reporter } from '../../model/open-call';
import { agentPrefix, openCallsUnder } from '../../store/open-calls';
import type { Store } from '../../store/paths';
import { shortHash } from '../../text/short-hash';
import { type CallMarks, newCallId, pairedCall, signatureOf, targetOf } from '../kit/pairing';
import { pathsOfPatch } from '../kit/patch-paths';
import { changedPayload, type Fields, fieldsOf, requiredText, textOf } from '../kit/payload';
import type { Call, Signal } from '../kit/signal';
import { backgroundEnded, goesOn } from './background';
import { SOURCE, type Speaker } from './speaker';

/** They read, wait, plan or talk. Hooks get Claude Code's name for a tool that has one there. */
// prettier-ignore
export const UNWATCHED_TOOLS = [
  'Read', 'Glob', 'Grep', 'WebFetch', 'WebSearch', 'AskUserQuestion', 'TodoWrite',
  'view', 'glob', 'grep', 'rg', 'web_fetch', 'web_search', 'ask_user', 'update_todo', 'report_intent', 'skill',
  'exit_plan_mode', 'task_complete', 'fetch_copilot_cli_documentation', 'session_store_sql',
  'read_agent', 'list_agents', 'write_agent', 'list_bash', 'list_powershell',
];

const SHELL_FOLLOWERS = ['read_bash', 'stop_bash', 'read_powershell', 'stop_powershell'];

/** They write nothing in the project, but their end tells of the to-do list or of a background command. */
export const NOTED_AT_END = ['sql', ...SHELL_FOLLOWERS];

/** The hooks' names for the tools that the transcript calls by their own. */
const HOOK_NAMES: ReadonlyMap<string, string> = new Map([
  ['bash', 'Bash'],
  ['powershell', 'Bash'],
  ['PowerShell', 'Bash'],
  ['create', 'Write'],
  ['edit', 'Edit'],
  ['apply_patch', 'Edit'],
  ['str_replace_editor', 'Edit'],
  ['task', 'Agent'],
  ['Task', 'Agent'],
]);

const hookName = (tool: string): string => HOOK_NAMES.get(tool) ?? tool;

/** The same for a call in a hook's payload and in the transcript. */
export const callSignature = (tool: string, input: unknown): string => signatureOf(hookName(tool), input);

/** A spawn leaves no open call to pair with, so its id is one that its end and its subagent can work out again. */
export const spawnCallId = (
  signature: string,
  caller: string | undefined,
  turn: string | undefined,
): string => `${signature}-${shortHash(JSON.stringify([caller, turn]))}`;

export const originOf = ({ root, agent }: Speaker): Reporter => ({
  source: SOURCE,
  session: { id: root, agent },
});

export function callStarted(payload: Fields, speaker: Speaker): Signal[] {
  const call = callOf(payload, speaker, newCallId);
  return call ? [{ type: 'call-start', call }] : [];
}

export function callEnded(payload: Fields, speaker: Speaker, store: Store, denied: () => string[]): Signal[] {
  const result = fieldsOf(payload.tool_result);
  const answer = textOf(result.text_result_for_llm) ?? '';
  if (SHELL_FOLLOWERS.includes(requiredText(payload, 'tool_name')))
    return backgroundEnded(store, speaker.root, answer);

  const pair = (marks: CallMarks) =>
    pairedCall(openCallsUnder(store, agentPrefix(originOf(speaker))), marks, denied)?.id ?? newCallId(marks);
  const call = callOf(payload, speaker, pair);
  if (!call) return [];
  const verdict = payload.hook_event_name === 'PostToolUse' ? requiredText(result, 'result_type') : 'failure';
  if (verdict === 'denied' || verdict === 'rejected')
    return [{ type: 'settle', which: { calls: [call.id] }, as: 'denied' }];
  if (verdict === 'success' && call.kind === 'other' && isEditTool(call.tool))
    throw changedPayload('An edit succeeded and named no file');

  const background = call.kind === 'shell' && goesOn(store, speaker.root, call.id, answer);
  return [{ type: 'call-end', call, outcome: verdict === 'success' ? 'ok' : 'error', background }];
}

const isEditTool = (tool: string): boolean => ['Edit', 'Write'].includes(hookName(tool));

function callOf(payload: Fields, speaker: Speaker, idFor: (marks: CallMarks) => string): Call | undefined {
  const tool = requiredText(payload, 'tool_name');
  if (UNWATCHED_TOOLS.includes(tool) || NOTED_AT_END.includes(tool)) return undefined;

  const input = fieldsOf(payload.tool_input);
  const signature = callSignature(tool, payload.tool_input);
  if (hookName(tool) === 'Agent') {
    const id = spawnCallId(signature, speaker.agent?.id, speaker.turn);
    return { id, tool, kind: 'spawn', description: textOf(input.description), prompt: textOf(input.prompt) };
  }
  const id = idFor({ signature, target: targetOf(hookName(tool), textOf(input.path)) });
  if (hookName(tool) === 'Bash') return { id, tool, kind: 'shell', command: textOf(input.command) };
  if (!isEditTool(tool)) return { id, tool, kind: 'other' };
  if (input.command === 'view') return undefined;

  const [cwd, path] = [requiredText(payload, 'cwd'), textOf(input.path)];
  if (path !== undefined) return { id, tool, kind: 'edit', paths: [resolve(cwd, path)] };
  const patch = pathsOfPatch(
    textOf(payload.tool_input) ?? textOf(input.input) ?? textOf(input.patch) ?? '',
    cwd,
  );
  // Hooks run before arguments are checked, so an edit that names no file is most likely the model's mistake.
  return patch.paths.length > 0
    ? { id, tool: 'apply_patch', kind: 'edit', ...patch }
    : { id, tool, kind: 'other' };
}
