/** Cursor's editor and its command-line agent. */
import { sessionEnded } from '../kit/common-signals';
import { defineAgent } from '../kit/define-agent';
import { editTool, shellTool, spawnTool } from '../kit/tool-table';
import { translate } from './adapter';
import { fileTool, patchTool, replaceTool } from './edits';
import { restorePayload } from './garbled-payload';
import type { EventRow } from './hook';
import { promptSubmitted, turnEnded } from './lifecycle';
import { linkAtCall, linkAtSessionEnd, linkAtSubagentStop, linkAtTurnEnd, noteRoot } from './subagents';
import { isFromCursor } from './sender';
import { callFailed, callStarted, callSucceeded, spawnEnded } from './tools';

export const agent = defineAgent<EventRow>({
  name: 'cursor',
  title: 'Cursor',
  source: 'urn:anysphere:cursor',
  variables: ['CURSOR_CONFIG_DIR', 'CURSOR_CONVERSATION_ID', 'CURSOR_PROJECT_DIR', 'TEMP', 'TMP'],

  tools: {
    // prettier-ignore
    unwatched: [
      'Read', 'Grep', 'Glob', 'List', 'LS', 'ReadLints', 'SemanticSearch', 'Fetch', 'WebFetch', 'WebSearch',
      'ListMcpResources', 'AskQuestion', 'SwitchMode', 'TodoWrite', 'AwaitShell',
    ],
    watched: {
      // Some versions report every kind of edit as a `Write`.
      Write: fileTool,
      Delete: fileTool,
      StrReplace: replaceTool,
      MultiStrReplace: replaceTool,
      ApplyPatch: patchTool,
      // Its old and new text are a cell's, and do not stand like that in the file.
      EditNotebook: editTool({ path: ['path', 'file_path', 'target_notebook'] }),
      Shell: shellTool({ command: 'command', folder: ['cwd', 'working_directory'] }),
      Task: spawnTool({ description: 'description', prompt: 'prompt' }),
      Subagent: spawnTool({ description: 'description', prompt: 'prompt' }),
    },
  },

  events: {
    sessionStart: { handle: () => [{ type: 'session-start', trigger: 'startup' }], link: noteRoot },
    sessionEnd: { handle: sessionEnded, link: linkAtSessionEnd },
    beforeSubmitPrompt: { handle: promptSubmitted, link: noteRoot },
    subagentStop: { handle: spawnEnded, link: linkAtSubagentStop },
    stop: { handle: turnEnded, link: linkAtTurnEnd },
    preToolUse: { matcher: 'watched', handle: callStarted, link: linkAtCall },
    postToolUse: { matcher: 'watched', handle: callSucceeded, link: linkAtCall },
    postToolUseFailure: { matcher: 'watched', handle: callFailed, link: linkAtCall },
  },
  translate,

  shellMarkers: ({ env }) => [{ session: env.CURSOR_CONVERSATION_ID }],
  restorePayload,
  mayBeFromAnotherAgent: (payload) => !isFromCursor(payload),
  borrowedHooks: { of: ['claude-code', 'copilot'], recognizes: isFromCursor },
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- The hook must not load it.
  connector: () => (require('./connect') as typeof import('./connect')).connector,
});
