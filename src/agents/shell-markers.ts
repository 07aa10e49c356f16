/** The variables by which an agent's shell tells a program started from it whose shell it is. */
import { SOURCES } from './sources';

export const CLAUDE_PARENT_VARIABLE = 'AGENT_LINEAGE_CLAUDE_SESSION';

/** Our OpenCode plugin sets these two: the root session's id, and the running call's. */
const OPENCODE_SESSION_VARIABLE = 'AGENT_LINEAGE_OPENCODE_SESSION';
const OPENCODE_CALL_VARIABLE = 'AGENT_LINEAGE_OPENCODE_CALL';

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
    { source: SOURCES.claudeCode, session: env[CLAUDE_PARENT_VARIABLE] },
    { source: SOURCES.claudeCode, session: env.CLAUDE_CODE_SESSION_ID },
    {
      source: SOURCES.codex,
      session: env.CODEX_SESSION_ID,
      agent: env.CODEX_THREAD_ID === env.CODEX_SESSION_ID ? undefined : env.CODEX_THREAD_ID,
      call: env.CODEX_TOOL_CALL_ID,
    },
    { source: SOURCES.copilot, session: env.COPILOT_AGENT_SESSION_ID },
    { source: SOURCES.cursor, session: env.CURSOR_CONVERSATION_ID },
    {
      source: SOURCES.opencode,
      session: env[OPENCODE_SESSION_VARIABLE],
      call: env[OPENCODE_CALL_VARIABLE] || undefined,
    },
  ];
}
