/* eslint-disable @typescript-eslint/no-require-imports -- Claude Code's own payloads load nothing of the others. */
/**
 * Cursor, VS Code and Copilot CLI also run Claude Code's hooks, and VS Code runs Copilot's, each with its own payload.
 * Variables pass from one agent to the next, so the sender is told by the payload's shape.
 */
import { existsSync } from 'node:fs';
import type { Store } from '../store/paths';
import { homeOf } from './kit/agent-files';
import { type Fields, fieldsOf, textOf } from './kit/payload';

/** The name of the adapter for a payload that came to `hook`. */
export function senderOf(hook: string, input: unknown, store: Store): string {
  if (hook !== 'claude-code' && hook !== 'copilot') return hook;
  const payload = fieldsOf(input);
  if ('cursor_version' in payload) return 'cursor';
  // The last two keep Claude Code's own payloads its own, should they ever get a time.
  if (!('timestamp' in payload) || 'prompt_id' in payload || 'permission_mode' in payload) return hook;
  return isFromVsCode(payload, store) ? 'vscode' : 'copilot';
}

function isFromVsCode(payload: Fields, store: Store): boolean {
  if ('hookEventName' in payload) return true;
  if (!('hook_event_name' in payload && 'session_id' in payload)) return false;
  const transcript = textOf(payload.transcript_path);
  if (transcript !== undefined) return !transcript.endsWith('events.jsonl');
  if (textOf(payload.tool_use_id)?.includes('__vscode')) return true;
  // VS Code names no transcript around a subagent. Copilot always names a subagent's parent.
  if ('agent_id' in payload) return !('parent_agent_id' in payload);
  const { recall } = require('./vscode/notes') as typeof import('./vscode/notes');
  return recall(store, 'turn', [payload.session_id]) !== undefined;
}

/**
 * Copilot's calls have no ids by which a second report could be known, so its own hook, where there is one, is the
 * only one that counts. Cursor's and VS Code's adapters take each event once, whichever hook brings it.
 */
export function reportsElsewhere(sender: string, hook: string, env: NodeJS.ProcessEnv): boolean {
  if (sender !== 'copilot' || hook === sender) return false;
  const { hooksFileOf } = require('./copilot/hooks-file') as typeof import('./copilot/hooks-file');
  return existsSync(hooksFileOf(env, homeOf(env)));
}
