import { writing } from '../kit/accounts';
import { pidOf, pidVariableOf, variablesAtStart } from '../kit/agent-process';
import { sessionEnded, todoList } from '../kit/common-signals';
import { defineAgent } from '../kit/define-agent';
import { requiredList } from '../kit/payload';
import { editTool, shellTool, spawnTool } from '../kit/tool-table';
import { translate } from './adapter';
import type { EndReader, EventRow } from './hook';
import { promptSubmitted, sessionStarted, subagentStarted, turnEnded } from './lifecycle';
import { accountOfEdit, batchEnded, callFailed, callStarted, callSucceeded } from './tools';

export const agent = defineAgent<EventRow, EndReader>({
  name: 'qwen',
  title: 'Qwen Code',
  source: 'urn:qwen:qwen-code',
  variables: [
    pidVariableOf('qwen'),
    'QWEN_CODE_SESSION_ID',
    'QWEN_CODE_AGENT_ID',
    'QWEN_CODE_PROJECT_DIR',
    'QWEN_CODE_STARTUP_VERSION',
  ],

  tools: {
    // prettier-ignore
    unwatched: [
      'read_file', 'zoom_image', 'display_image', 'grep_search', 'glob', 'list_directory', 'lsp', 'web_fetch',
      'web_search', 'read_mcp_resource', 'tool_search', 'skill', 'ask_user_question', 'enter_plan_mode',
      'exit_plan_mode', 'cron_create', 'cron_list', 'cron_delete', 'loop_wakeup', 'list_agents', 'send_message',
      'task_create', 'task_update', 'task_list', 'get_goal', 'update_goal', 'propose_goal', 'report_findings',
      'structured_output',
    ],
    readAtEnd: {
      todo_write: (input) => [todoList(requiredList(input, 'todos'), 'content')],
      task_stop: ({ task_id }) => [{ type: 'background-end', name: String(task_id) }],
    },
    watched: {
      write_file: editTool({ path: 'file_path', account: writing('content') }),
      edit: editTool({ path: 'file_path', account: accountOfEdit }),
      notebook_edit: editTool({ path: 'notebook_path' }),
      run_shell_command: shellTool({ command: 'command', folder: 'directory' }),
      monitor: shellTool({ command: 'command', folder: 'directory' }),
      agent: spawnTool({ description: 'description', prompt: 'prompt' }),
    },
  },

  events: {
    SessionStart: { handle: sessionStarted },
    SessionEnd: { handle: sessionEnded },
    UserPromptSubmit: { handle: promptSubmitted },
    PreToolUse: { matcher: 'watched', handle: callStarted },
    PostToolUse: { matcher: 'watched-or-read-at-end', handle: callSucceeded },
    PostToolUseFailure: { matcher: 'watched', handle: callFailed },
    PostToolBatch: { handle: batchEnded },
    SubagentStart: { handle: subagentStarted },
    SubagentStop: { handle: turnEnded },
    Stop: { handle: turnEnded },
    // Qwen does not wait for this hook, so the next prompt's calls may be open by now, and none is settled.
    StopFailure: { handle: () => [{ type: 'turn-end', outcome: 'failed' }] },
  },
  translate,

  // Qwen gives its hooks the variables of their own session. Those that it was started with name its parent.
  shellMarkers: ({ env }) =>
    [env, variablesAtStart(pidOf('qwen', env))].map((variables) => ({
      session: variables.QWEN_CODE_SESSION_ID,
      agent: variables.QWEN_CODE_AGENT_ID || undefined,
    })),
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- The hook must not load it.
  connector: () => (require('./connect') as typeof import('./connect')).connector,
});
