import { isAbsolute, resolve } from 'node:path';
import { Refusal } from '../../model/refusal';
import { shortHash } from '../../text/short-hash';
import { type Fields, fieldsOf, requiredText, textOf } from '../kit/payload';
import type { Call, Signal } from '../kit/signal';

/** They read, wait, plan or talk. None of them writes in the project. */
// prettier-ignore
export const UNWATCHED_TOOLS = [
  'Read', 'Grep', 'Glob', 'List', 'LS', 'ReadLints', 'SemanticSearch', 'Fetch', 'WebFetch', 'WebSearch',
  'ListMcpResources', 'AskQuestion', 'SwitchMode', 'TodoWrite', 'AwaitShell',
];

/** Cursor reports every kind of edit as a `Write`. */
const EDIT_TOOLS = ['Write', 'Delete'];

/** On Windows, Cursor names a folder as a URI would: `/c:/project`. */
export function nativePath(path: string, platform = process.platform): string {
  return platform === 'win32' ? path.replace(/^\/(?=[a-z]:)/i, '') : path;
}

/** The command-line agent's versions are dates. */
export const isFromEditor = (payload: Fields): boolean =>
  !/^\d{4}\./.test(textOf(payload.cursor_version) ?? '');

export function callSignals(event: string, payload: Fields, cwd: string | undefined): Signal[] {
  const call = callOf(payload, cwd);
  if (!call) return [];
  if (event === 'preToolUse') return [{ type: 'call-start', call }];
  if (event === 'postToolUse') {
    // The command-line agent writes files itself.
    const throughEditor = call.kind === 'edit' && isFromEditor(payload);
    return [{ type: 'call-end', call, outcome: 'ok', ...(throughEditor && { throughEditor }) }];
  }
  if (payload.failure_type === 'permission_denied' && call.kind !== 'spawn')
    return [{ type: 'settle', which: { calls: [call.id] }, as: 'denied' }];
  return [{ type: 'call-end', call, outcome: payload.is_interrupt === true ? 'cancelled' : 'error' }];
}

function callOf(payload: Fields, cwd: string | undefined): Call | undefined {
  const tool = requiredText(payload, 'tool_name');
  if (UNWATCHED_TOOLS.includes(tool)) return undefined;

  const id = requiredText(payload, 'tool_use_id');
  const input = fieldsOf(payload.tool_input);
  if (EDIT_TOOLS.includes(tool)) {
    const path = located(textOf(input.path) ?? requiredText(input, 'file_path'), cwd);
    // An id can come again, and must not hide a write to another file.
    return { id: `${id}/${shortHash(path)}`, tool, kind: 'edit', paths: [path] };
  }
  if (tool === 'Task') {
    return { id, tool, kind: 'spawn', description: textOf(input.description), prompt: textOf(input.prompt) };
  }
  if (tool !== 'Shell') return { id, tool, kind: 'other' };
  const folder = textOf(input.cwd) ?? textOf(input.working_directory);
  return { id, tool, kind: 'shell', command: textOf(input.command), folder: folder && located(folder, cwd) };
}

/** The hook's own folder is `~/.cursor`, so it can never stand in for the session's. */
function located(name: string, cwd: string | undefined): string {
  const path = nativePath(name);
  if (cwd === undefined && !isAbsolute(path))
    throw new Refusal('The payload has a relative path, and no folder that it could be relative to.');
  return resolve(cwd ?? '', path);
}
