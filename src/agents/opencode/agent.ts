/**
 * OpenCode has no hooks, so we install plugin.js, which starts our hook. A plugin stays installed while the hook is
 * updated, so what a payload of format 1 means is fixed for good.
 */
import { defineAgent } from '../kit/define-agent';
import { editTool, shellTool, spawnTool } from '../kit/tool-table';
import { type EventRow, translate } from './adapter';
import {
  promptSubmitted,
  sessionCreated,
  sessionDeleted,
  sessionUpdated,
  todosUpdated,
  turnEnded,
} from './lifecycle';
import {
  accountOfEdit,
  accountOfWrite,
  callBrokeOff,
  callReturned,
  callStarted,
  patchTool,
  subagentCalled,
} from './tools';

export const agent = defineAgent<EventRow>({
  name: 'opencode',
  title: 'OpenCode',
  source: 'urn:opencode:opencode',

  tools: {
    // The list is in plugin.js, which does not start the hook for those tools.
    unwatched: [],
    // OpenCode checks the arguments only after our hook has run, so an edit may name no path.
    watched: {
      edit: editTool({ path: 'filePath', isOptional: true, account: accountOfEdit }),
      write: editTool({ path: 'filePath', isOptional: true, account: accountOfWrite }),
      apply_patch: patchTool,
      bash: shellTool({ command: 'command', folder: 'workdir' }),
      task: spawnTool({ description: 'description', prompt: 'prompt' }),
    },
  },

  // These are what plugin.js sends. The plugin's text is not made from this table.
  events: {
    'session.created': { handle: sessionCreated },
    'session.updated': { handle: sessionUpdated },
    'session.deleted': { handle: sessionDeleted },
    'chat.message': { handle: promptSubmitted },
    'session.idle': { handle: turnEnded },
    dispose: { handle: () => [{ type: 'session-end', reason: 'exit' }] },
    'todo.updated': { handle: todosUpdated },
    'tool.before': { handle: callStarted },
    'tool.after': { handle: callReturned },
    'tool.error': { handle: callBrokeOff },
    'tool.unclosed': { handle: callBrokeOff },
    'tool.child': { handle: subagentCalled },
  },
  translate,

  // plugin.js sets these two: the root session's id, and the running call's.
  shellMarkers: ({ env }) => [
    { session: env.AGENT_LINEAGE_OPENCODE_SESSION, call: env.AGENT_LINEAGE_OPENCODE_CALL || undefined },
  ],
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- The hook must not load it.
  connector: () => (require('./connect') as typeof import('./connect')).connector,
});
