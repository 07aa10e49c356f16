/**
 * pi has no hooks, so we install extension.js, which starts our hook. An extension stays installed while the hook is
 * updated, so what a payload of format 1 means is fixed for good.
 */
import { writing } from '../kit/accounts';
import { sessionEnded } from '../kit/common-signals';
import { defineAgent } from '../kit/define-agent';
import { editTool, shellTool } from '../kit/tool-table';
import { type EventRow, promptReceived, sessionStarted, translate, turnEnded } from './adapter';
import { accountOfEdit, callBlocked, callsEnded, callStarted } from './tools';

export const agent = defineAgent<EventRow>({
  name: 'pi',
  title: 'pi',
  source: 'urn:pi:coding-agent',
  variables: ['PI_SESSION_ID', 'AGENT_LINEAGE_PI_SESSION'],

  tools: {
    // The list is in extension.js, which does not start the hook for those tools.
    unwatched: [],
    watched: {
      write: editTool({ path: 'path', account: writing('content') }),
      edit: editTool({ path: 'path', account: accountOfEdit }),
      bash: shellTool({ command: 'command' }),
      powershell: shellTool({ command: 'command' }),
    },
  },

  // These are what extension.js sends. The extension's text is not made from this table.
  events: {
    session_start: { handle: sessionStarted },
    session_info_changed: { handle: () => [{ type: 'label' }] },
    session_shutdown: { handle: sessionEnded },
    prompt: { handle: promptReceived },
    turn_end: { handle: turnEnded },
    tool_call: { handle: callStarted },
    tool_results: { handle: callsEnded },
    tool_blocked: { handle: callBlocked },
  },
  translate,

  // pi sets the first for its shell, and extension.js the second for the tools of other extensions.
  shellMarkers: ({ env }) => [{ session: env.PI_SESSION_ID }, { session: env.AGENT_LINEAGE_PI_SESSION }],
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- The hook must not load it.
  connector: () => (require('./connect') as typeof import('./connect')).connector,
});
