/**
 * A subagent's id is that of the call that started it. Its own calls name no agent, so they stay with the chat,
 * unless it reports under a session id of its own.
 */
import type { Store } from '../../store/paths';
import type { Call, Report, Signal, Subagent } from '../kit/signal';
import { recall, remember, type Spawn } from './notes';

type SpawnCall = Extract<Call, { kind: 'spawn' }>;

/** VS Code adds a counter to the model's id for a call, and leaves it off the subagent's. */
const keyOf = (id: string): string[] => [id.replace(/__vscode-\d+$/, '')];

export function spawnStarted(store: Store, { session, turn }: Report, { id, prompt }: SpawnCall): void {
  remember(store, 'spawn', keyOf(id), { session: session.id, call: id });
  remember(store, 'task', [session.id, turn, prompt], true);
}

/** A subagent's task comes as a prompt too, and must not pass for the person's next one. */
export function isSubagentTask(store: Store, { session, turn }: Report, prompt: string): boolean {
  return recall(store, 'task', [session.id, turn, prompt]) === true;
}

export function subagentStarted(store: Store, report: Report, agent: Subagent): Report {
  const known = recall(store, 'spawn', keyOf(agent.id));
  const spawn = known && { ...known, child: { ...agent, session: report.session.id } };
  if (spawn) remember(store, 'spawn', keyOf(agent.id), spawn);
  const own = asSubagent(store, report, agent, []);
  const link = spawn && linkOf(spawn);
  return { ...own, ...link, signals: [...(link?.signals ?? []), { type: 'turn-start' }] };
}

export function asSubagent(store: Store, report: Report, agent: Subagent, signals: Signal[]): Report {
  const hasOwnSession =
    (recall(store, 'spawn', keyOf(agent.id))?.session ?? report.session.id) !== report.session.id;
  return { ...report, session: hasOwnSession ? report.session : { ...report.session, agent }, signals };
}

/** Only the call has the subagent's title, and a note may not hold it in between. */
export function spawnEnded(store: Store, report: Report, { id, description }: SpawnCall): Report[] {
  const spawn = recall(store, 'spawn', keyOf(id));
  if (spawn?.child === undefined || spawn.call !== id) return [];
  return [{ ...report, session: { id: spawn.child.session }, ...linkOf(spawn, description) }];
}

function linkOf({ session, call, child }: Spawn, title?: string): Partial<Report> {
  if (child?.session !== session) {
    const facts = { title, edge: 'task_spawn', parent: { id: session } } as const;
    return { facts, signals: [{ type: 'label', spawnCall: call }] };
  }
  return { signals: [{ type: 'subagent-link', child: { id: child.id, type: child.type }, call, title }] };
}
