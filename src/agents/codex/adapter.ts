import type { SessionExtension } from '../../protocol/extensions';
import { agentPrefix, openCallsOldestFirst, sessionPrefix } from '../../store/open-calls';
import { shortHash } from '../../text/short-hash';
import type { AdapterInput } from '../kit/define-agent';
import { defineNote } from '../kit/notes';
import { type Fields, requiredText, skipUnknownEvent, textOf } from '../kit/payload';
import type { Report, Signal, Subagent } from '../kit/signal';
import type { EndReader, EventRow, Hook, Moment } from './hook';
import { codexProcess } from './process';
import { Rollout } from './rollout';
import { itemIdOf } from './tools';
import { endUnreported } from './unreported';

const HARNESS = { name: 'codex', version: 'unknown' };

/** Paths that one event gives for a thread, and that later events need and lack. */
const folderNote = defineNote((thread: string) => `codex-folder-${shortHash(thread)}`, textOf);
const rolloutNote = defineNote((thread: string) => `codex-rollout-${shortHash(thread)}`, textOf);

export function translate(input: AdapterInput<EventRow, EndReader>): Report[] {
  const { payload, store, source, events } = input;
  const event = requiredText(payload, 'hook_event_name');
  const id = requiredText(payload, 'session_id');
  const agent = subagentOf(event, payload);
  const row = events.get(event);
  if (!row) return skipUnknownEvent(event, payload);

  const path = textOf(payload[row.rolloutField ?? 'transcript_path']);
  const rollout = path === undefined ? undefined : new Rollout(path);
  const openCalls = openCallsOldestFirst(store, agentPrefix({ source, session: { id, agent } }));
  const hook: Hook = { ...input, session: id, agent, rollout, openCalls };
  const signals = [...(row.moment ? unreportedEnds(hook, row.moment) : []), ...row.handle(hook)];
  if (signals.length === 0) return [];
  if (row.moment === 'next-call' && agent && path) rolloutNote.remember(store, agent.id, path);

  // In a call's payload, `cwd` is where that call runs. A subagent's call is reported under the root's turn.
  const isCall = 'tool_name' in payload;
  const project = isCall ? folderOf(hook) : textOf(payload.cwd);
  const cwd = textOf(payload.workspace_cwd) ?? project ?? textOf(payload.cwd);
  if (!isCall && project && !rollout?.header.cwd) folderNote.remember(store, agent?.id ?? id, project);
  const turn = textOf(payload.turn_id);
  const hasSignal = (type: Signal['type']): boolean => signals.some((signal) => signal.type === type);
  const version = hasSignal('session-start') ? textOf(rollout?.header.cli_version) : undefined;
  const report: Report = {
    source,
    harness: version ? { ...HARNESS, version } : HARNESS,
    session: { id, agent, cwd, project },
    turn: isCall && agent && turn ? (rollout?.rootTurnOf(turn) ?? turn) : turn,
    pid: codexProcess(input.caller),
    facts: isCall || agent ? undefined : factsOf(hook),
    signals,
  };
  return hasSignal('session-end') ? [...unreportedEndsOfSubagents(hook), report] : [report];
}

function subagentOf(event: string, payload: Fields): Subagent | undefined {
  const id = event.startsWith('Subagent') ? requiredText(payload, 'agent_id') : textOf(payload.agent_id);
  return id === undefined ? undefined : { id, type: textOf(payload.agent_type) };
}

function unreportedEnds({ payload, openCalls, rollout }: Hook, moment: Moment): Signal[] {
  const current = payload.parent_tool_use_id ?? payload.tool_use_id;
  return openCalls
    .filter(({ id }) => itemIdOf(id) !== current)
    .flatMap((call) => endUnreported(call, moment, rollout));
}

/** When a session ends, Codex drops its running subagents without an event. Their rollouts tell how their calls ended. */
function unreportedEndsOfSubagents({ caller, store, source, session: id }: Hook): Report[] {
  return openCallsOldestFirst(store, sessionPrefix({ source, session: { id } })).flatMap((call) => {
    const { session, turn } = call.reporter;
    const path = session.agent && rolloutNote.recall(store, session.agent.id);
    const signals = path ? endUnreported(call, 'mid-turn', new Rollout(path)) : [];
    return signals.length > 0
      ? [{ source, harness: HARNESS, session, turn, pid: codexProcess(caller), signals }]
      : [];
  });
}

/** The user's secret patterns are relative to the thread's folder, so we need that also when there is no rollout. */
function folderOf({ store, session, agent, rollout }: Hook): string | undefined {
  return (
    rollout?.folder ?? (agent && folderNote.recall(store, agent.id)) ?? folderNote.recall(store, session)
  );
}

function factsOf({ payload, session, rollout }: Hook): SessionExtension {
  const header = rollout?.header ?? {};
  // A subagent that was given its parent's history has a `forked_from_id` too, and is no fork.
  const forkedFrom = textOf(header.parent_thread_id) ? undefined : textOf(header.forked_from_id);
  return {
    title: rollout?.nameOf(session),
    forkedFrom: forkedFrom ?? (payload.source === 'fork' ? null : undefined),
  };
}
