/**
 * A subagent's id is that of the call that started it. The calls that a subagent makes name no agent, so they count as
 * the chat's, unless the subagent reports under a session id of its own.
 */
import { SETTLE_OWN_CALLS, TURN_COMPLETED } from '../kit/common-signals';
import { type Fields, requiredText, textOf } from '../kit/payload';
import type { Call, Report, ReportedSession, Subagent } from '../kit/signal';
import { type Hook, reportWith } from './adapter';
import { type Spawn, spawnNote, taskNote, turnNote } from './notes';

type SpawnCall = Extract<Call, { kind: 'spawn' }>;

export function noteSpawn({ store, report: { session, turn } }: Hook, { id, prompt }: SpawnCall): void {
  spawnNote.remember(store, id, { session: session.id, call: id });
  taskNote.remember(store, [session.id, turn, prompt], true);
}

/** A subagent's task comes as a prompt too, and must not pass for the person's next prompt. */
export function isSubagentTask({ store, report: { session, turn } }: Hook, prompt: string): boolean {
  return taskNote.recall(store, [session.id, turn, prompt]) === true;
}

export function subagentStarted(hook: Hook): Report[] {
  const { payload, store, report } = hook;
  // The subagent's task may come next without a transcript. `isFromVsCode` then knows the session by this note.
  if (report.turn === undefined) turnNote.remember(store, [report.session.id], null);
  const agent = subagentOf(payload);
  const known = spawnNote.recall(store, agent.id);
  const spawn = known && { ...known, child: { ...agent, session: report.session.id } };
  if (spawn) spawnNote.remember(store, agent.id, spawn);
  const link = spawn && linkOf(spawn);
  const session = sessionOf(hook, agent);
  return [{ ...report, session, ...link, signals: [...(link?.signals ?? []), { type: 'turn-start' }] }];
}

export function subagentStopped(hook: Hook): Report[] {
  const session = sessionOf(hook, subagentOf(hook.payload));
  return [{ ...reportWith(hook, SETTLE_OWN_CALLS, TURN_COMPLETED), session }];
}

/** Only the call's payloads have the subagent's title, and a note may hold no text. So the call's end links again. */
export function linkWithTitle({ store, report }: Hook, { id, description }: SpawnCall): Report[] {
  const spawn = spawnNote.recall(store, id);
  if (spawn?.child === undefined || spawn.call !== id) return [];
  return [{ ...report, session: { id: spawn.child.session }, ...linkOf(spawn, description) }];
}

const subagentOf = (payload: Fields): Subagent => ({
  id: requiredText(payload, 'agent_id'),
  type: textOf(payload.agent_type),
});

function sessionOf({ store, report: { session } }: Hook, agent: Subagent): ReportedSession {
  const hasOwnSession = (spawnNote.recall(store, agent.id)?.session ?? session.id) !== session.id;
  return hasOwnSession ? session : { ...session, agent };
}

function linkOf({ session, call, child }: Spawn, title?: string): Partial<Report> {
  if (child?.session !== session) {
    const facts = { title, edge: 'task_spawn', parent: { id: session } } as const;
    return { facts, signals: [{ type: 'label', spawnCall: call }] };
  }
  return { signals: [{ type: 'subagent-link', child: { id: child.id, type: child.type }, call, title }] };
}
