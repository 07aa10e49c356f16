// Plays Claude Code to the real hook, inside the editor's process.

import { randomUUID } from 'node:crypto';
import { runHook } from '../../../../src/hook/run';
import { access } from './window';

/** Starts a session in the folder and opens a shell call, which lasts until `end`. */
export async function beginCommand(cwd: string) {
  const [{ host }, session_id] = [await access(), randomUUID()];
  const hook = (hook_event_name, fields) =>
    runHook({
      store: host.store,
      args: ['claude-code'],
      env: process.env,
      now: () => new Date(),
      readPayload: async () => Buffer.from(JSON.stringify({ session_id, cwd, hook_event_name, ...fields })),
    });
  const call = { tool_name: 'Bash', tool_input: { command: 'make' }, tool_use_id: 'call' };
  await hook('SessionStart', { source: 'startup' });
  await hook('PreToolUse', call);
  return { session: session_id, end: () => hook('PostToolUse', call) };
}
