/** Copilot CLI's payloads in their PascalCase dialect, from our own hooks file or through Claude Code's project hooks. */
import type { SessionExtension } from '../../protocol/extensions';
import type { Store } from '../../store/paths';
import { ABANDON_CALLS, sessionEnded, SETTLE_OWN_CALLS, TURN_COMPLETED } from '../kit/common-signals';
import {
  type Fields,
  fieldsOf,
  requiredPrompt,
  requiredText,
  skipUnknownEvent,
  textOf,
} from '../kit/payload';
import type { AdapterContext, Report, Signal } from '../kit/signal';
import { backgroundNotified } from './background';
import { forkOf, noteFirstPrompt, titleOf } from './labels';
import { SessionFolder } from './session-folder';
import { beginTurn, SOURCE, type Speaker, speakerOf } from './speaker';
import { newLinks } from './subagents';
import { todosOf } from './todos';
import { callEnded, callStarted } from './tools';
import { deniedCalls } from './unclosed';

/** What the handling of one payload shares. */
interface Hook {
  payload: Fields;
  store: Store;
  env: NodeJS.ProcessEnv;
  speaker: Speaker;
  folder: SessionFolder;
}

/** What the payload says of one session, which need not be the speaker's. */
interface Statement {
  about: Speaker;
  signals: Signal[];
  facts?: SessionExtension;
}

export function translate(input: unknown, { env, store }: AdapterContext): Report[] {
  const payload = fieldsOf(input);
  if (payload.hookName === 'permissionRequest') return [];
  // SubagentStart comes without its name.
  const isStart = !('hook_event_name' in payload) && 'agentName' in payload;
  const event = isStart ? 'SubagentStart' : requiredText(payload, 'hook_event_name');
  if (event.startsWith('Subagent')) requiredText(payload, 'agent_id');

  const { isNew, ...speaker } = speakerOf(payload, store);
  const folder = new SessionFolder(env, speaker.root);
  const statements = statementsOf(event, { payload, store, env, speaker, folder });
  if (isNew && speaker.agent) {
    const link: Signal = { type: 'subagent-link', child: speaker.agent, parentAgent: speaker.parentAgent };
    statements.unshift({ about: speaker, signals: [link] });
  }

  const place = { cwd: textOf(payload.cwd), project: textOf(env.COPILOT_PROJECT_DIR) };
  const pid = folder.pid();
  return statements
    .filter(({ signals }) => signals.length > 0)
    .map(({ about: { root, agent, turn }, signals, facts }) => ({
      source: SOURCE,
      harness: { name: 'copilot-cli', version: textOf(env.COPILOT_CLI_BINARY_VERSION) ?? 'unknown' },
      // A subagent may work in another folder than its parent.
      session: { id: root, agent, ...(agent?.id === speaker.agent?.id && place) },
      turn,
      pid,
      facts,
      signals,
    }));
}

function statementsOf(event: string, hook: Hook): Statement[] {
  const { payload, store, speaker, folder } = hook;
  const deniedIds = (): string[] => deniedCalls(store, speaker.root, folder).map(({ id }) => id);
  switch (event) {
    case 'PreToolUse':
      return [{ about: speaker, signals: callStarted(payload, speaker) }];
    case 'PostToolUse':
    case 'PostToolUseFailure':
      // Subagents share their root's list.
      return payload.tool_name === 'sql'
        ? [{ about: { root: speaker.root, turn: speaker.turn }, signals: todosOf(folder) }]
        : [{ about: speaker, signals: callEnded(payload, speaker, store, deniedIds) }];
    case 'Notification':
      return /^shell_.*completed$/.test(textOf(payload.notification_type) ?? '')
        ? [
            {
              about: speaker,
              signals: backgroundNotified(store, speaker.root, requiredText(payload, 'message')),
            },
          ]
        : [];
    case 'SessionStart':
      return sessionStarted(hook);
    case 'UserPromptSubmit':
      return turnStarted(hook);
    case 'SubagentStart':
      return links(hook);
    case 'Stop':
    case 'SubagentStop':
      return [...links(hook), ...denials(hook, speaker), titled(hook, [SETTLE_OWN_CALLS, TURN_COMPLETED])];
    case 'SessionEnd':
      return [...links(hook), ...denials(hook), titled(hook, sessionEnded(payload))];
    default:
      return skipUnknownEvent(event, payload);
  }
}

function sessionStarted(hook: Hook): Statement[] {
  const { payload, store, env, folder } = hook;
  const { root } = hook.speaker;
  // The turn that is noted belongs to an earlier run.
  const about = { root };
  if (['new', 'startup'].includes(requiredText(payload, 'source'))) {
    noteFirstPrompt(store, root, textOf(payload.initial_prompt) ?? '');
    return [{ about, signals: [{ type: 'session-start', trigger: 'startup' }] }];
  }

  const fork = forkOf(root, folder);
  const start: Statement = {
    about,
    facts: { forkedFrom: fork?.origin },
    signals: [ABANDON_CALLS, { type: 'session-start', trigger: fork?.isFresh ? 'startup' : 'resume' }],
  };
  if (!fork?.isFresh || fork.origin === null) return [...denials(hook), start];

  // No hook ends the origin, and a call that was denied there would seem to run beside the fork's.
  const origin = { root: fork.origin };
  const left = denials({ ...hook, speaker: origin, folder: new SessionFolder(env, origin.root) });
  return [...left, start];
}

function turnStarted(hook: Hook): Statement[] {
  const { payload, store, speaker } = hook;
  const text = requiredPrompt(payload);
  // A subagent's task stands in the call that started it, and goes with that.
  const isPersons = !speaker.agent && !text.trimStart().startsWith('<system_notification>');
  const begun = { ...hook, speaker: { ...speaker, turn: beginTurn(store, speaker) } };
  const start: Signal = { type: 'turn-start', prompt: isPersons ? text : undefined };
  return [...(speaker.agent ? links(hook) : []), ...denials(hook), titled(begun, [SETTLE_OWN_CALLS, start])];
}

function titled({ store, speaker, folder }: Hook, signals: Signal[]): Statement {
  const title = speaker.agent ? undefined : titleOf(store, speaker.root, folder);
  return { about: speaker, signals, facts: { title } };
}

/** The transcript may be written late, so each end of a turn looks again. */
function links({ store, speaker, folder }: Hook): Statement[] {
  return newLinks(store, speaker.root, folder).map(({ child, link }) => ({ about: child, signals: [link] }));
}

function denials({ store, speaker, folder }: Hook, stopped?: Speaker): Statement[] {
  return deniedCalls(store, speaker.root, folder, stopped).map(({ id, reporter }) => ({
    about: { root: speaker.root, agent: reporter.session.agent },
    signals: [{ type: 'settle', which: { calls: [id] }, as: 'denied' }],
  }));
}
