/** Copilot CLI, through our own hooks file or through Claude Code's project hooks. */
import { defineAgent } from '../kit/define-agent';
import { isUnlikeClaudeCodePayload } from '../kit/payload-shape';
import { shellTool, spawnTool } from '../kit/tool-table';
import { translate } from './adapter';
import { notified, shellAnswered } from './background';
import type { EndReader, EventRow } from './hook';
import { hasHooksFile } from './hooks-file';
import { promptSubmitted, sessionClosed, sessionStarted, turnEnded } from './lifecycle';
import { isFromCopilot } from './sender';
import { readShellMarker } from './shell-marker';
import { unreportedLinks } from './subagents';
import { callFailed, callReturned, callStarted, fileOrPatchTool, sqlRan } from './tools';

export const agent = defineAgent<EventRow, EndReader>({
  name: 'copilot',
  title: 'Copilot',
  source: 'urn:github:copilot-cli',
  variables: [
    'AI_AGENT',
    'COPILOT_AGENT_SESSION_ID',
    'COPILOT_CLI',
    'COPILOT_CLI_BINARY_VERSION',
    'COPILOT_HOME',
    'COPILOT_PROJECT_DIR',
  ],

  // Hooks get Claude Code's name for a tool that has one there. `tool-names.ts` maps Copilot's own names to those.
  tools: {
    // prettier-ignore
    unwatched: [
      'Read', 'Glob', 'Grep', 'WebFetch', 'WebSearch', 'AskUserQuestion', 'TodoWrite',
      'view', 'glob', 'grep', 'rg', 'web_fetch', 'web_search', 'ask_user', 'update_todo', 'report_intent', 'skill',
      'exit_plan_mode', 'task_complete', 'fetch_copilot_cli_documentation', 'session_store_sql',
      'read_agent', 'list_agents', 'write_agent', 'list_bash', 'list_powershell',
    ],
    readAtEnd: {
      sql: sqlRan,
      read_bash: shellAnswered,
      stop_bash: shellAnswered,
      read_powershell: shellAnswered,
      stop_powershell: shellAnswered,
    },
    watched: {
      Write: fileOrPatchTool,
      Edit: fileOrPatchTool,
      Bash: shellTool({ command: 'command' }),
      Agent: spawnTool({ description: 'description', prompt: 'prompt' }),
    },
  },

  // Copilot also accepts camelCase names. Only with PascalCase does it name the event in its payload, and VS Code reads
  // this spelling too. With both spellings installed, each of the two would run the hook twice.
  events: {
    SessionStart: { handle: sessionStarted },
    SessionEnd: { handle: sessionClosed },
    UserPromptSubmit: { handle: promptSubmitted },
    PreToolUse: { matcher: 'watched', handle: callStarted },
    PostToolUse: { matcher: 'watched-or-read-at-end', handle: callReturned },
    PostToolUseFailure: { matcher: 'watched-or-read-at-end', handle: callFailed },
    SubagentStart: { handle: unreportedLinks },
    SubagentStop: { handle: turnEnded },
    Stop: { handle: turnEnded },
    Notification: { handle: notified },
  },
  translate,

  shellMarkers: (context) => [readShellMarker(context)],
  mayBeFromAnotherAgent: isUnlikeClaudeCodePayload,
  // Copilot's calls have no ids by which a second delivery could be known, so only one hook may record them.
  borrowedHooks: { of: ['claude-code'], recognizes: isFromCopilot, areRedundant: hasHooksFile },
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- The hook must not load it.
  connector: () => (require('./connect') as typeof import('./connect')).connector,
});
