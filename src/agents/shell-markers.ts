/** The variables by which an agent's shell tells a program started from it whose shell it is. */

export const CLAUDE_PARENT_VARIABLE = 'AGENT_LINEAGE_CLAUDE_SESSION';

/** It may be stale: it counts only while that session has a command running. */
export interface ShellMarker {
  source: string;
  session: string | undefined;
  /** Where the shell knows its subagent and its call. */
  agent?: string;
  call?: string;
}

export function shellMarkers(env: NodeJS.ProcessEnv): ShellMarker[] {
  return [
    { source: 'urn:anthropic:claude-code', session: env[CLAUDE_PARENT_VARIABLE] },
    { source: 'urn:anthropic:claude-code', session: env.CLAUDE_CODE_SESSION_ID },
  ];
}
