/** The events about calls. */
import { isAbsolute, resolve } from 'node:path';
import { Refusal } from '../../model/refusal';
import { shortHash } from '../../text/short-hash';
import { type Fields, textOf } from '../kit/payload';
import type { Call, Signal } from '../kit/signal';
import { toolRequestIn } from '../kit/tool-table';
import type { Hook } from './hook';

/** On Windows, Cursor names a folder as a URI would: `/c:/project`. */
export function nativePath(path: string, platform = process.platform): string {
  return platform === 'win32' ? path.replace(/^\/(?=[a-z]:)/i, '') : path;
}

/** The command-line agent's versions are dates, and the editor's are not. */
export const isFromEditor = (payload: Fields): boolean =>
  !/^\d{4}\./.test(textOf(payload.cursor_version) ?? '');

export function callStarted(hook: Hook): Signal[] | undefined {
  const call = watchedCall(hook);
  return call && [{ type: 'call-start', call }];
}

export function callSucceeded(hook: Hook): Signal[] | undefined {
  const call = watchedCall(hook);
  // The command-line agent writes files itself.
  const throughEditor = call?.kind === 'edit' && isFromEditor(hook.payload);
  return call && [{ type: 'call-end', call, outcome: 'ok', ...(throughEditor && { throughEditor }) }];
}

export function callFailed(hook: Hook): Signal[] | undefined {
  const call = watchedCall(hook);
  if (!call) return undefined;
  if (hook.payload.failure_type === 'permission_denied' && call.kind !== 'spawn')
    return [{ type: 'settle', which: { calls: [call.id] }, as: 'denied' }];
  return [{ type: 'call-end', call, outcome: hook.payload.is_interrupt === true ? 'cancelled' : 'error' }];
}

/** A subagent's stop ends the call that started it, which may get no end of its own. `subagent_id` is that call's id. */
export function spawnEnded({ payload: { subagent_id, status } }: Hook): Signal[] {
  const id = textOf(subagent_id);
  const outcome = status === 'aborted' ? 'cancelled' : status === 'error' ? 'error' : 'ok';
  return id === undefined ? [] : [{ type: 'call-end', call: { id, tool: 'Task', kind: 'spawn' }, outcome }];
}

function watchedCall({ payload, tools, cwd }: Hook): Call | undefined {
  const call = tools.callOf({
    ...toolRequestIn(payload),
    pathResolver: () => (name) => absolutePath(name, cwd),
  });
  // Cursor may use one id for several edits. With the path in our id, the first does not hide a write to another file.
  return call?.kind === 'edit' ? { ...call, id: `${call.id}/${shortHash(call.paths.join())}` } : call;
}

/** The hook runs in `~/.cursor`, so its own folder can never stand in for the session's. */
function absolutePath(name: string, cwd: string | undefined): string {
  const path = nativePath(name);
  if (cwd === undefined && !isAbsolute(path))
    throw new Refusal('The payload has a relative path, and no folder that it could be relative to.');
  return resolve(cwd ?? '', path);
}
