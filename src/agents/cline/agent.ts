/** Cline's CLI and its editor extension. They have the same tools, and each has its own way of running hooks. */
import { defineAgent } from '../kit/define-agent';
import { spawnTool } from '../kit/tool-table';
import { type EventRow, translate } from './adapter';
import { commandsTool, editorTool, patchTool } from './tools';

export const agent = defineAgent<EventRow>({
  name: 'cline',
  title: 'Cline',
  source: 'urn:cline:cline',
  variables: ['CLINE_DIR', 'CLINE_DATA_DIR', 'CLINE_SESSION_DATA_DIR'],

  tools: {
    // prettier-ignore
    unwatched: [
      'read_files', 'search_codebase', 'fetch_web_content', 'skills', 'ask_question', 'submit_and_exit',
      'switch_to_act_mode',
    ],
    unwatchedPrefixes: ['team_'],
    watched: {
      editor: editorTool,
      apply_patch: patchTool,
      run_commands: commandsTool,
      spawn_agent: spawnTool({ description: 'description', prompt: 'task' }),
      team_run_task: spawnTool({ description: 'agentId', prompt: 'task' }),
    },
  },

  // An event's name is that of its script, and the extension's `hookName`.
  events: {
    TaskStart: { inCli: 'agent_start', step: 'run-start' },
    TaskResume: { inCli: 'agent_resume', step: 'run-start' },
    UserPromptSubmit: { step: 'prompt' },
    PreToolUse: { inCli: 'tool_call', step: 'call-start' },
    PostToolUse: { inCli: 'tool_result', step: 'call-end' },
    TaskComplete: { inCli: 'agent_end', step: 'completed' },
    TaskCancel: { inCli: 'agent_abort', step: 'cancelled' },
    TaskError: { inCli: 'agent_error', step: 'failed' },
  },
  translate,

  // eslint-disable-next-line @typescript-eslint/no-require-imports -- The hook must not load it.
  connector: () => (require('./connect') as typeof import('./connect')).connector,
});
