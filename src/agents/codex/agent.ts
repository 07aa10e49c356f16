import { sessionEnded, TURN_COMPLETED } from '../kit/common-signals';
import { defineAgent } from '../kit/define-agent';
import { translate } from './adapter';
import type { EndReader, EventRow } from './hook';
import { promptSubmitted, sessionStarted, subagentStarted } from './lifecycle';
import { callEnded, callStarted, patchTool, planUpdated, SHELL, shellTool, spawnAgentTool } from './tools';
import { permissionRequested } from './unreported';

/** The most that Codex allows when a turn or a session is cut short. It warns of more. */
const SHORT_TIMEOUT_SECONDS = 3;

export const agent = defineAgent<EventRow, EndReader>({
  name: 'codex',
  title: 'Codex',
  source: 'urn:openai:codex',
  variables: ['CODEX_SESSION_ID', 'CODEX_THREAD_ID', 'CODEX_TOOL_CALL_ID'],

  // Codex puts a tool's namespace before its name, with nothing between them.
  tools: {
    // prettier-ignore
    unwatched: [
      'view_image', 'tool_search', 'web_search', 'write_stdin', 'wait', 'list_agent_models', 'list_mcp_resources',
      'list_mcp_resource_templates', 'read_mcp_resource', 'request_user_input', 'request_user_input_async',
      'send_message_to_user_async',
    ],
    unwatchedPrefixes: ['collaboration', 'multi_agent_v1', 'clock'],
    readAtEnd: { update_plan: planUpdated },
    watched: {
      apply_patch: patchTool,
      [SHELL]: shellTool,
      spawn_agent: spawnAgentTool,
      collaborationspawn_agent: spawnAgentTool,
      multi_agent_v1spawn_agent: spawnAgentTool,
    },
  },

  // What is installed is fixed for good, as any change needs the user's approval again. There are no matchers:
  // Codex's cannot leave tools out, and a tool that we do not know may write.
  events: {
    SessionStart: { handle: sessionStarted },
    // A prompt can be sent into a running turn, so it does not prove that the last turn is over.
    UserPromptSubmit: { moment: 'mid-turn', handle: promptSubmitted },
    PreToolUse: { moment: 'next-call', handle: callStarted },
    PermissionRequest: { handle: permissionRequested },
    PostToolUse: { moment: 'mid-turn', handle: callEnded },
    SubagentStart: { handle: subagentStarted },
    // Here `transcript_path` is the parent's.
    SubagentStop: {
      moment: 'turn-over',
      rolloutField: 'agent_transcript_path',
      handle: () => [TURN_COMPLETED],
    },
    Stop: { moment: 'turn-over', handle: () => [TURN_COMPLETED] },
    Interrupt: {
      moment: 'interrupted',
      timeoutSeconds: SHORT_TIMEOUT_SECONDS,
      handle: () => [{ type: 'turn-end', outcome: 'cancelled' }],
    },
    SessionEnd: { moment: 'mid-turn', timeoutSeconds: SHORT_TIMEOUT_SECONDS, handle: sessionEnded },
  },
  translate,

  shellMarkers: ({ env }) => [
    {
      session: env.CODEX_SESSION_ID,
      agent: env.CODEX_THREAD_ID === env.CODEX_SESSION_ID ? undefined : env.CODEX_THREAD_ID,
      call: env.CODEX_TOOL_CALL_ID,
    },
  ],
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- The hook must not load it.
  connector: () => (require('./connect') as typeof import('./connect')).connector,
});
