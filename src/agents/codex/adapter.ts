import type { OpenCall } from '../../model/open-call';
import type { SessionExtension } from '../../protocol/extensions';
import { agentPrefix, openCallsUnder, sessionPrefix } from '../../store/open-calls';
import type { Store } from '../../store/paths';
import { ABANDON_CALLS, sessionEnded, triggerOf, TURN_COMPLETED } from '../kit/common-signals';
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
import { recall, remember } from './notes';
import { codexProcess } from './process';
import { Rollout } from './rollout';
import { callEnded, callStarted, itemIdOf } from './tools';
import { doubtAskingCall, endUnreported, type Moment } from './unreported';

const SOURCE = SOURCES.codex;
const HARNESS = { name: 'codex', version: 'unknown' };

/** A prompt can be sent into a running turn, so it proves no end. */
const MOMENTS: ReadonlyMap<string, Moment> = new Map([
  ['UserPromptSubmit', 'mid-turn'],
  ['PreToolUse', 'next-call'],
  ['PostToolUse', 'mid-turn'],
  ['Stop', 'turn-over'],
  ['SubagentStop', 'turn-over'],
  ['Interrupt', 'interrupted'],
  ['SessionEnd', 'mid-turn'],
]);

/** The root or the subagent that an event is about. */
interface Thread {
  /** The root's id, also in a subagent. */
  session: string;
  agent?: Subagent;
  rollout?: Rollout;
  openCalls: OpenCall[];
}

export function translate(input: unknown, { store }: AdapterContext): Report[] {
  const payload = fieldsOf(input);
  const event = requiredText(payload, 'hook_event_name');
  const id = requiredText(payload, 'session_id');
  const agent = subagentOf(event, payload);
  // At a subagent's stop, `transcript_path` is its parent's.
  const path = textOf(event === 'SubagentStop' ? payload.agent_transcript_path : payload.transcript_path);
  const rollout = path === undefined ? undefined : new Rollout(path);
  const openCalls = openCallsUnder(store, agentPrefix({ source: SOURCE, session: { id, agent } }));
  const thread: Thread = { session: id, agent, rollout, openCalls };
  const signals = [...unreportedEnds(event, payload, thread), ...signalsOf(event, payload, thread)];
  if (signals.length === 0) return [];
  if (event === 'PreToolUse' && agent && path) remember(store, 'rollout', agent.id, path);

  // With a call, `cwd` is where that call runs, and a subagent's work answers the root's turn.
  const isCall = 'tool_name' in payload;
  const project = isCall ? folderOf(store, thread) : textOf(payload.cwd);
  const cwd = textOf(payload.workspace_cwd) ?? project ?? textOf(payload.cwd);
  if (!isCall && project && !rollout?.header.cwd) remember(store, 'folder', agent?.id ?? id, project);
  const turn = textOf(payload.turn_id);
  const version = event === 'SessionStart' ? textOf(rollout?.header.cli_version) : undefined;
  const report: Report = {
    source: SOURCE,
    harness: version ? { ...HARNESS, version } : HARNESS,
    session: { id, agent, cwd, project },
    turn: isCall && agent && turn ? (rollout?.rootTurnOf(turn) ?? turn) : turn,
    pid: codexProcess(),
    facts: isCall || agent ? undefined : factsOf(payload, thread),
    signals,
  };
  return event === 'SessionEnd' ? [...subagentEnds(store, id), report] : [report];
}

/** Codex drops a running subagent without an event, so its rollout has not been asked about its last calls. */
function subagentEnds(store: Store, id: string): Report[] {
  return openCallsUnder(store, sessionPrefix({ source: SOURCE, session: { id } })).flatMap((call) => {
    const { session, turn } = call.reporter;
    const path = session.agent && recall(store, 'rollout', session.agent.id);
    const signals = path ? endUnreported(call, 'mid-turn', new Rollout(path)) : [];
    return signals.length > 0
      ? [{ source: SOURCE, harness: HARNESS, session, turn, pid: codexProcess(), signals }]
      : [];
  });
}

/** The user's secret patterns are held against it, so it has to be known without a rollout too. */
function folderOf(store: Store, { session, agent, rollout }: Thread): string | undefined {
  return rollout?.folder ?? (agent && recall(store, 'folder', agent.id)) ?? recall(store, 'folder', session);
}

function subagentOf(event: string, payload: Fields): Subagent | undefined {
  const id = event.startsWith('Subagent') ? requiredText(payload, 'agent_id') : textOf(payload.agent_id);
  return id === undefined ? undefined : { id, type: textOf(payload.agent_type) };
}

function unreportedEnds(event: string, payload: Fields, { openCalls, rollout }: Thread): Signal[] {
  const moment = MOMENTS.get(event);
  const current = payload.parent_tool_use_id ?? payload.tool_use_id;
  if (!moment) return [];
  return openCalls
    .filter(({ id }) => itemIdOf(id) !== current)
    .flatMap((call) => endUnreported(call, moment, rollout));
}

function signalsOf(event: string, payload: Fields, thread: Thread): Signal[] {
  const { agent, rollout } = thread;
  switch (event) {
    case 'PreToolUse':
      return callStarted(payload);
    case 'PostToolUse':
      return callEnded(payload, agent, rollout);
    case 'PermissionRequest':
      return rollout?.hasItems ? [] : doubtAskingCall(thread.openCalls, requiredText(payload, 'tool_name'));
    case 'SessionStart':
      return sessionStarted(requiredText(payload, 'source'), textOf(payload.permission_mode));
    case 'SessionEnd':
      return sessionEnded(payload);
    case 'UserPromptSubmit':
      // A subagent's prompt is not the person's words.
      return [{ type: 'turn-start', prompt: agent ? undefined : textOf(requiredPrompt(payload)) }];
    case 'SubagentStart':
      return [...linkToParent(thread), { type: 'turn-start' }];
    case 'Stop':
    case 'SubagentStop':
      return [TURN_COMPLETED];
    case 'Interrupt':
      return [{ type: 'turn-end', outcome: 'cancelled' }];
    default:
      return skipUnknownEvent(event, payload);
  }
}

function sessionStarted(source: string, permissionMode: string | undefined): Signal[] {
  const start: Signal = { type: 'session-start', trigger: triggerOf(source), permissionMode };
  return source === 'resume' ? [ABANDON_CALLS, start] : [start];
}

/** A child may begin before its parent has heard of it. The parent's own link adds the call. */
function linkToParent({ session, agent, rollout }: Thread): Signal[] {
  const header = rollout?.header ?? {};
  const parent = textOf(header.parent_thread_id);
  if (!agent || header.id !== agent.id || parent === undefined) return [];
  const title = textOf(header.agent_path)?.split('/').at(-1) ?? textOf(header.agent_nickname);
  return [
    { type: 'subagent-link', child: agent, parentAgent: parent === session ? undefined : parent, title },
  ];
}

/** A subagent that was given its parent's history has a `forked_from_id` too. */
function factsOf(payload: Fields, { session, rollout }: Thread): SessionExtension {
  const header = rollout?.header ?? {};
  const origin = textOf(header.parent_thread_id) ? undefined : textOf(header.forked_from_id);
  return {
    title: rollout?.nameOf(session),
    forkedFrom: origin ?? (payload.source === 'fork' ? null : undefined),
  };
}
