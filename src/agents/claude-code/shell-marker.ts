/** A nested Claude Code replaces its own session variable before it runs hooks, so we set a variable of ours. */
import { appendFileSync } from 'node:fs';

export const PARENT_SESSION_VARIABLE = 'AGENT_LINEAGE_CLAUDE_SESSION';

/** Claude Code runs the file that CLAUDE_ENV_FILE names before each of the session's shell commands. */
export function markShells(session: string, env: NodeJS.ProcessEnv): void {
  // The line is shell code, so only an id that needs no quoting may go into it.
  if (!env.CLAUDE_ENV_FILE || !/^[\w.-]+$/.test(session)) return;
  try {
    appendFileSync(env.CLAUDE_ENV_FILE, `export ${PARENT_SESSION_VARIABLE}=${session}\n`);
  } catch {
    // Sessions started from this session's shell are then not linked to it. Its own start is still recorded.
  }
}
