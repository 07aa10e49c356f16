/** VS Code's own agent mode. It installs no hook: VS Code runs Copilot's and Claude Code's. */
import { SETTLE_OWN_CALLS, TURN_COMPLETED } from '../kit/common-signals';
import { defineAgent } from '../kit/define-agent';
import { editTool, shellTool, spawnTool } from '../kit/tool-table';
import { type EndReader, type EventRow, reportWith, translate } from './adapter';
import { promptSubmitted, sessionStarted } from './lifecycle';
import { isFromVsCode } from './sender';
import { subagentStarted, subagentStopped } from './subagents';
import {
  callEnded,
  callStarted,
  multiReplaceTool,
  patchTool,
  replaceTool,
  terminalKilled,
  todoListChanged,
} from './tools';

export const agent = defineAgent<EventRow, EndReader>({
  name: 'vscode',
  title: 'VS Code',
  source: 'urn:microsoft:vscode',

  tools: {
    // VS Code ignores matchers, so each of these still starts the hook.
    // prettier-ignore
    unwatched: [
      'read_file', 'view_image', 'list_dir', 'file_search', 'grep_search', 'semantic_search', 'test_search',
      'search_workspace_symbols', 'list_code_usages', 'vscode_listCodeUsages', 'read_project_structure', 'get_errors',
      'get_changed_files', 'get_search_view_results', 'get_vscode_api', 'get_doc_info', 'get_project_setup_info',
      'test_failure', 'copilot_getNotebookSummary', 'read_notebook_cell_output', 'fetch_webpage', 'github_repo',
      'open_simple_browser', 'get_terminal_output', 'get_task_output', 'terminal_selection', 'terminal_last_command',
      'await_terminal', 'vscode_get_confirmation', 'vscode_get_terminal_confirmation',
      'vscode_askQuestions', 'tool_search', 'search_subagent', 'task_complete', 'memory', 'create_directory',
    ],
    readAtEnd: { manage_todo_list: todoListChanged, kill_terminal: terminalKilled },
    watched: {
      create_file: editTool({ path: 'filePath' }),
      replace_string_in_file: replaceTool,
      insert_edit_into_file: editTool({ path: 'filePath' }),
      edit_notebook_file: editTool({ path: 'filePath' }),
      multi_replace_string_in_file: multiReplaceTool,
      apply_patch: patchTool,
      run_in_terminal: shellTool({ command: 'command' }),
      runSubagent: spawnTool({ description: 'description', prompt: 'prompt' }),
    },
  },

  events: {
    SessionStart: { handle: sessionStarted },
    UserPromptSubmit: { handle: promptSubmitted },
    PreToolUse: { handle: callStarted },
    PostToolUse: { handle: callEnded },
    SubagentStart: { handle: subagentStarted },
    SubagentStop: { handle: subagentStopped },
    Stop: { handle: (hook) => [reportWith(hook, SETTLE_OWN_CALLS, TURN_COMPLETED)] },
  },
  translate,

  borrowedHooks: { of: ['claude-code', 'copilot'], recognizes: isFromVsCode },
  connectedThrough: 'copilot',
});
