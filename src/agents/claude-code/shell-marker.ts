/** A nested Claude Code replaces its own session variable before it runs hooks, so we hand down one of ours. */
import { appendFileSync } from 'node:fs';
import { CLAUDE_PARENT_VARIABLE } from '../shell-markers';

/** Claude Code runs the file that CLAUDE_ENV_FILE names before each of the session's shell commands. */
export function markShells(session: string, env: NodeJS.ProcessEnv): void {
  // The line is shell code, so only an id that needs no quoting may go into it.
  if (!env.CLAUDE_ENV_FILE || !/^[\w.-]+$/.test(session)) return;
  try {
    appendFileSync(env.CLAUDE_ENV_FILE, `export ${CLAUDE_PARENT_VARIABLE}=${session}\n`);
  } catch {
    // Sessions started from this one then get roots of their own, which is no reason to lose this one's start.
  }
}
