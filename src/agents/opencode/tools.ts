import { resolve } from 'node:path';
import { pathsOfPatch } from '../kit/patch-paths';
import { changedPayload, type Fields, fieldsOf, requiredText, textOf } from '../kit/payload';
import type { Call, CallOutcome, Signal } from '../kit/signal';

const REFUSAL_TEXT = /^The user (rejected permission|has specified a rule)/;
const ABORT_TEXT = /^(Tool execution aborted|Cancelled)$/;

/** OpenCode checks the arguments only after our hook has run, so an edit may name no path. */
export function callOf(payload: Fields): Call {
  const call = fieldsOf(payload.call);
  const [id, tool] = [requiredText(call, 'id'), requiredText(call, 'tool')];
  const args = fieldsOf(call.args);
  const folder = requiredText(payload, 'directory');
  const pathIn = (name: string): string | undefined => {
    const path = textOf(args[name]);
    return path && resolve(folder, path);
  };
  switch (tool) {
    case 'edit':
    case 'write':
      return { id, tool, kind: 'edit', paths: [pathIn('filePath') ?? []].flat() };
    case 'apply_patch':
      return { id, tool, kind: 'edit', ...pathsOfPatch(textOf(args.patchText) ?? '', folder) };
    case 'bash':
      return { id, tool, kind: 'shell', command: textOf(args.command), folder: pathIn('workdir') };
    case 'task':
      return { id, tool, kind: 'spawn', description: textOf(args.description), prompt: textOf(args.prompt) };
    default:
      return { id, tool, kind: 'other' };
  }
}

export function callReturned(payload: Fields): Signal {
  const call = callOf(payload);
  if (call.kind === 'edit' && call.paths.length === 0) {
    throw changedPayload(`A call of "${call.tool}" succeeded without naming a file`);
  }
  return { type: 'call-end', call, outcome: call.kind === 'shell' ? outcomeOfExit(payload.exit) : 'ok' };
}

/** A command that was aborted or timed out has no exit code. */
function outcomeOfExit(exit: unknown): CallOutcome {
  if (exit === null) return 'cancelled';
  return exit ? 'error' : 'ok';
}

/** The call threw, or OpenCode is exiting with it open. A patch may have been applied in part. */
export function callBrokeOff(payload: Fields): Signal {
  const call = callOf(payload);
  const error = textOf(payload.error);
  if (call.kind !== 'spawn') {
    const which = { calls: [call.id] };
    if (neverRan(call, fieldsOf(payload.call), error)) return { type: 'settle', which, as: 'denied' };
    if (error === undefined) return { type: 'settle', which, as: 'unclosed' };
  }
  return { type: 'call-end', call, outcome: !error || ABORT_TEXT.test(error) ? 'cancelled' : 'error' };
}

/** A command is given its environment once it is allowed, so one that got none was stopped by someone. */
function neverRan({ kind }: Call, { permission, launched }: Fields, error = ''): boolean {
  if (kind === 'shell') return launched !== true;
  return permission === 'asked' || permission === 'reject' || REFUSAL_TEXT.test(error);
}
