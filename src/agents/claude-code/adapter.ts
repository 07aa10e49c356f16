import type { SessionExtension } from '../../protocol/extensions';
import { sessionEnded, SETTLE_OWN_CALLS, triggerOf, TURN_COMPLETED } from '../kit/common-signals';
import {
  type Fields,
  fieldsOf,
  requiredPrompt,
  requiredText,
  skipUnknownEvent,
  textOf,
} from '../kit/payload';
import type { AdapterContext, Report, Signal, Subagent } from '../kit/signal';
import { SOURCES } from '../sources';
import { markShells } from './shell-marker';
import { batchEnded, callEnded, callStarted } from './tools';
import { readSubagentLink, readTranscriptFacts } from './transcript';

const SOURCE = SOURCES.claudeCode;

const SESSION_AND_TURN_SIGNALS = new Set(['session-start', 'session-end', 'turn-start', 'turn-end']);

export function translate(input: unknown, { env }: AdapterContext): Report | undefined {
  const payload = fieldsOf(input);
  const event = requiredText(payload, 'hook_event_name');
  const id = requiredText(payload, 'session_id');
  const agent = subagentOf(payload);
  const signals = signalsOf(event, payload, agent);
  if (signals.length === 0) return undefined;

  if (event === 'SessionStart') markShells(id, env);

  const transcript = textOf(payload.transcript_path);
  const link = agent && transcript && event !== 'PostToolBatch' && readSubagentLink(transcript, agent);
  const carriesFacts = !agent && signals.some((signal) => SESSION_AND_TURN_SIGNALS.has(signal.type));
  return {
    source: SOURCE,
    harness: { name: 'claude-code', version: versionOf(env) },
    session: { id, agent, cwd: textOf(payload.cwd), project: textOf(env.CLAUDE_PROJECT_DIR) },
    turn: textOf(payload.prompt_id),
    pid: Number(env.CLAUDE_PID) || undefined,
    facts: carriesFacts ? factsOf(payload, id, transcript) : undefined,
    signals: link ? [link, ...signals] : signals,
  };
}

/** An empty `agent_type` marks Claude Code's own helpers, such as the one behind /compact. */
function subagentOf(payload: Fields): Subagent | undefined {
  const id = textOf(payload.agent_id);
  return id === undefined || payload.agent_type === '' ? undefined : { id, type: textOf(payload.agent_type) };
}

function signalsOf(event: string, payload: Fields, agent: Subagent | undefined): Signal[] {
  switch (event) {
    case 'PreToolUse':
      return callStarted(payload);
    case 'PostToolUse':
      return callEnded(payload, 'ok', agent);
    case 'PostToolUseFailure':
      return callEnded(payload, payload.is_interrupt === true ? 'cancelled' : 'error', agent);
    case 'PostToolBatch':
      return batchEnded(payload);
    default: {
      if (event.startsWith('Subagent')) requiredText(payload, 'agent_id');
      const isInternalHelper = !agent && textOf(payload.agent_id) !== undefined;
      return isInternalHelper ? [] : lifecycleSignals(event, payload);
    }
  }
}

function lifecycleSignals(event: string, payload: Fields): Signal[] {
  switch (event) {
    case 'SessionStart':
      return [
        {
          type: 'session-start',
          trigger: triggerOf(requiredText(payload, 'source')),
          permissionMode: textOf(payload.permission_mode),
        },
      ];
    case 'SessionEnd':
      return sessionEnded(payload);
    case 'UserPromptSubmit': {
      const text = requiredPrompt(payload);
      if (!text.trimStart().startsWith('<task-notification>'))
        return [SETTLE_OWN_CALLS, { type: 'turn-start', prompt: text }];
      return [SETTLE_OWN_CALLS, ...finishedInBackground(text), { type: 'turn-start' }];
    }
    case 'CwdChanged': {
      const [from, to] = [textOf(payload.old_cwd), requiredText(payload, 'new_cwd')];
      return from === to ? [] : [{ type: 'folder', from, to }];
    }
    case 'SubagentStart':
      return [{ type: 'turn-start' }];
    case 'Stop':
    case 'SubagentStop':
      return [SETTLE_OWN_CALLS, TURN_COMPLETED];
    case 'StopFailure':
      return [SETTLE_OWN_CALLS, { type: 'turn-end', outcome: 'failed' }];
    case 'Interrupt':
      return [...settleInterrupted(payload), { type: 'turn-end', outcome: 'cancelled' }];
    default:
      return skipUnknownEvent(event, payload);
  }
}

function finishedInBackground(notification: string): Signal[] {
  const calls = notification.matchAll(/<tool-use-id>([^<]+)<\/tool-use-id>/g);
  return [...calls].map(([, call = '']) => ({ type: 'background-end', call }));
}

/** The payload does not say whose dialog was refused: it may have been a subagent's. */
function settleInterrupted(payload: Fields): Signal[] {
  if (payload.reason !== 'permission_denied') return [SETTLE_OWN_CALLS];
  return [
    { type: 'settle', which: 'agent', as: 'denied' },
    { type: 'settle', which: 'session', as: 'maybe-denied' },
  ];
}

function factsOf(payload: Fields, session: string, transcript: string | undefined): SessionExtension {
  const written = transcript === undefined ? {} : readTranscriptFacts(transcript, session);
  return {
    title: textOf(payload.session_title) ?? written.title,
    forkedFrom: written.forkedFrom ?? (payload.source === 'fork' ? null : undefined),
  };
}

function versionOf(env: NodeJS.ProcessEnv): string {
  const numbers = /^claude\D*(\d+)[.-](\d+)[.-](\d+)/.exec(env.AI_AGENT ?? '');
  return numbers ? numbers.slice(1).join('.') : 'unknown';
}
