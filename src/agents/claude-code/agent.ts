import { SETTLE_OWN_CALLS } from '../kit/common-signals';
import { defineAgent } from '../kit/define-agent';
import { isUnlikeClaudeCodePayload } from '../kit/payload-shape';
import { editTool, shellTool, spawnTool } from '../kit/tool-table';
import { type EndReader, type EventRow, translate } from './adapter';
import { accountOfEdit, accountOfNotebookEdit, accountOfWrite } from './edits';
import {
  folderChanged,
  interrupted,
  promptSubmitted,
  sessionClosed,
  sessionStarted,
  turnEnded,
} from './lifecycle';
import { PARENT_SESSION_VARIABLE } from './shell-marker';
import { taskCreated, taskUpdated } from './tasks';
import { batchEnded, callFailed, callStarted, callSucceeded } from './tools';

export const agent = defineAgent<EventRow, EndReader>({
  name: 'claude-code',
  title: 'Claude Code',
  source: 'urn:anthropic:claude-code',
  variables: [
    'AI_AGENT',
    'CLAUDE_PID',
    'CLAUDE_PROJECT_DIR',
    'CLAUDE_CODE_SESSION_ID',
    'CLAUDE_CODE_ENTRYPOINT',
    'CLAUDE_CONFIG_DIR',
    'CLAUDE_ENV_FILE',
    'DEVIN_PROJECT_DIR',
    PARENT_SESSION_VARIABLE,
  ],

  tools: {
    // prettier-ignore
    unwatched: [
      'Read', 'Glob', 'Grep', 'LS', 'LSP', 'NotebookRead', 'WebFetch', 'WebSearch', 'ToolSearch', 'Skill',
      'ListMcpResourcesTool', 'ReadMcpResourceTool', 'AskUserQuestion', 'EnterPlanMode', 'ExitPlanMode',
      'SendMessage', 'TodoWrite', 'TaskGet', 'TaskList', 'TaskOutput', 'TaskStop', 'BashOutput', 'KillShell',
      'Sleep', 'ScheduleWakeup', 'CronCreate', 'CronDelete', 'CronList', 'StructuredOutput',
    ],
    readAtEnd: { TaskCreate: taskCreated, TaskUpdate: taskUpdated },
    watched: {
      Write: editTool({ path: 'file_path', account: accountOfWrite }),
      Edit: editTool({ path: 'file_path', account: accountOfEdit }),
      MultiEdit: editTool({ path: 'file_path', account: accountOfEdit }),
      NotebookEdit: editTool({ path: 'notebook_path', account: accountOfNotebookEdit }),
      Bash: shellTool({ command: 'command' }),
      PowerShell: shellTool({ command: 'command' }),
      Agent: spawnTool({ description: 'description', prompt: 'prompt' }),
      Task: spawnTool({ description: 'description', prompt: 'prompt' }),
    },
  },

  // Never add WorktreeCreate or WorktreeRemove: a hook on those replaces Claude Code's own handling of worktrees.
  // An event that some recordable version does not know needs its `since`: that version would reject the settings.
  events: {
    SessionStart: { isOutOfOrder: true, handle: sessionStarted },
    SessionEnd: { isOutOfOrder: true, handle: sessionClosed },
    UserPromptSubmit: { handle: promptSubmitted },
    PreToolUse: { about: 'call', matcher: 'watched', handle: callStarted },
    PostToolUse: { about: 'call', matcher: 'watched-or-read-at-end', handle: callSucceeded },
    PostToolUseFailure: { since: '2.0.56', about: 'call', matcher: 'watched', handle: callFailed },
    PostToolBatch: { since: '2.1.118', about: 'batch', handle: batchEnded },
    // Earlier versions do not say which calls are a subagent's, and report subagents that only warm up a cache.
    SubagentStart: { since: '2.0.43', usefulSince: '2.1.64', handle: ({ turns }) => [turns.startSubagent()] },
    SubagentStop: { usefulSince: '2.1.64', handle: turnEnded },
    Stop: { handle: turnEnded },
    StopFailure: {
      since: '2.1.78',
      handle: () => [SETTLE_OWN_CALLS, { type: 'turn-end', outcome: 'failed' }],
    },
    Interrupt: { since: '2.1.335', mayBeLate: true, handle: interrupted },
    CwdChanged: { since: '2.1.83', isOutOfOrder: true, handle: folderChanged },
  },
  translate,

  shellMarkers: ({ env }) => [
    { session: env[PARENT_SESSION_VARIABLE] },
    { session: env.CLAUDE_CODE_SESSION_ID },
  ],
  mayBeFromAnotherAgent: isUnlikeClaudeCodePayload,
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- The hook must not load it.
  connector: () => (require('./connect') as typeof import('./connect')).connector,
});
