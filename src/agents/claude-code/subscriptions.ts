export interface Subscription {
  event: string;
  matcher?: string;
}

const RECORDED_TOOLS = 'Write|Edit|NotebookEdit|Agent';

/**
 * The hooks that `connect` registers. WorktreeCreate and WorktreeRemove must never be among
 * them: a hook on those replaces Claude Code's own handling of worktrees.
 */
export const SUBSCRIPTIONS: Subscription[] = [
  { event: 'SessionStart' },
  { event: 'SessionEnd' },
  { event: 'UserPromptSubmit' },
  { event: 'PreToolUse', matcher: RECORDED_TOOLS },
  { event: 'PostToolUse', matcher: RECORDED_TOOLS },
  { event: 'PostToolUseFailure', matcher: RECORDED_TOOLS },
  { event: 'PostToolBatch' },
  { event: 'SubagentStart' },
  { event: 'SubagentStop' },
  { event: 'Stop' },
  { event: 'StopFailure' },
  { event: 'Interrupt' },
];
