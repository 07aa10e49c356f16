import { allBut } from '../setup/matcher';
import { TASK_TOOLS } from './tasks';
import { UNWATCHED_TOOLS } from './tools';

export interface Subscription {
  event: string;
  matcher?: string;
}

const RECORDED_TOOLS = allBut([...UNWATCHED_TOOLS, ...TASK_TOOLS]);

/**
 * The hooks that `connect` registers. WorktreeCreate and WorktreeRemove must never be among
 * them: a hook on those replaces Claude Code's own handling of worktrees.
 */
export const SUBSCRIPTIONS: Subscription[] = [
  { event: 'SessionStart' },
  { event: 'SessionEnd' },
  { event: 'UserPromptSubmit' },
  { event: 'PreToolUse', matcher: RECORDED_TOOLS },
  { event: 'PostToolUse', matcher: allBut(UNWATCHED_TOOLS) },
  { event: 'PostToolUseFailure', matcher: RECORDED_TOOLS },
  { event: 'PostToolBatch' },
  { event: 'SubagentStart' },
  { event: 'SubagentStop' },
  { event: 'Stop' },
  { event: 'StopFailure' },
  { event: 'Interrupt' },
  { event: 'CwdChanged' },
];
