import { pidVariableOf } from '../kit/agent-process';
import { defineAgent } from '../kit/define-agent';
import { shellTool, spawnTool } from '../kit/tool-table';
import { type EndReader, type EventRow, translate } from './adapter';
import { fileEditTool } from './edits';
import { sessionClosed, sessionStarted, turnEnded, turnStarted } from './lifecycle';
import { taskCompleted, todosWritten, topicUpdated, trackerChanged } from './progress-tools';
import { callEnded, callStarted } from './tools';

export const agent = defineAgent<EventRow, EndReader>({
  name: 'gemini',
  title: 'Gemini CLI',
  source: 'urn:google:gemini-cli',
  variables: [pidVariableOf('gemini')],

  tools: {
    // prettier-ignore
    unwatched: [
      'read_file', 'read_many_files', 'list_directory', 'glob', 'grep_search', 'search_file_content', 'web_fetch',
      'google_web_search', 'get_internal_docs', 'activate_skill', 'ask_user', 'enter_plan_mode', 'exit_plan_mode',
      'read_mcp_resource', 'list_mcp_resources', 'list_background_processes', 'read_background_output',
      'tracker_get_task', 'tracker_list_tasks', 'tracker_add_dependency', 'tracker_visualize',
    ],
    readAtEnd: {
      write_todos: todosWritten,
      update_topic: topicUpdated,
      complete_task: taskCompleted,
      tracker_create_task: trackerChanged,
      tracker_update_task: trackerChanged,
    },
    watched: {
      replace: fileEditTool,
      write_file: fileEditTool,
      run_shell_command: shellTool({ command: 'command', folder: 'dir_path' }),
      invoke_agent: spawnTool({ description: 'agent_name', prompt: 'prompt' }),
    },
  },

  events: {
    SessionStart: { handle: sessionStarted },
    SessionEnd: { handle: sessionClosed },
    BeforeAgent: { handle: turnStarted },
    AfterAgent: { handle: turnEnded },
    BeforeTool: { matcher: 'watched', handle: callStarted },
    AfterTool: { matcher: 'watched-or-read-at-end', handle: callEnded },
  },
  translate,

  // eslint-disable-next-line @typescript-eslint/no-require-imports -- The hook must not load it.
  connector: () => (require('./connect') as typeof import('./connect')).connector,
});
