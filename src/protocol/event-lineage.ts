/** Rules 4 to 11: what an event may be, given the events before it. */
import { createHash } from 'node:crypto';
import type { AhpEvent } from './events';
import { hasAllOf, isSameJson } from './json-value';
import type { Finding } from './problem';
import { at, quote } from './sentences';

export interface KnownEvent {
  id: string;
  type: string;
  parent: string | null;
  /** What rules 7 and 10 compare: `<operation>:<id>` of a task, or the kind of a workspace change. */
  subject: string | null;
  /** The `markOf` the session's id and of the agent's id. Each is null until a view of the event names it. */
  session: number | null;
  agent: number | null;
}

/** The type of a stored event whose own type was lost to damage. It matches any. */
export const LOST_TYPE = '';

/** A short hash of an id. It tells two ids apart without keeping them, so nothing is left of a deleted session's. */
export const markOf = (id: string | null | undefined): number | null =>
  id ? createHash('sha256').update(id).digest().readUIntBE(0, 6) : null;

export interface EventHistory {
  get(source: string, id: string): KnownEvent | undefined;
  /** The caller may stop early, and asks the history nothing else while it iterates. */
  childrenOf(source: string, id: string): Iterable<KnownEvent>;
  /**
   * A far ancestor, which spares the search for cycles the steps in between. It follows from stored events alone,
   * so a refused event leaves no trace in it. A history that forgets an event must forget its source's shortcuts.
   */
  shortcut(source: string, id: string): string | undefined;
  setShortcut(source: string, id: string, ancestor: string): void;
}

export type LineageVerdict =
  | { kind: 'new'; known: KnownEvent }
  /** `known` is there when this view changes what is known of the event. It then replaces the stored one. */
  | { kind: 'repeat'; known?: KnownEvent }
  | { kind: 'refused'; problem: Finding };

export interface LineageOptions {
  /** The history is a producer's complete one, so every parent must be known. */
  producer?: boolean;
  /**
   * The event's id stands for one call, whichever of the session's agents reports it. Our own ids do: a subagent's
   * transcript may hold a copy of another's calls.
   */
  idSpansAgents?: boolean;
}

const PARENT = '/parentEventId';
const PROPOSAL_OF: Partial<Record<string, string>> = {
  'task.change.after': 'task.change.before',
  'workspace.change.after': 'workspace.change.before',
};

/** The caller stores `known`. A problem's pointer starts at the event. */
export function checkLineage(
  event: AhpEvent,
  history: EventHistory,
  { producer, idSpansAgents }: LineageOptions = {},
): LineageVerdict {
  const { source, id, type } = event;
  const stored = history.get(source, id);
  const known: KnownEvent = {
    id,
    type,
    parent: event.parentEventId ?? null,
    subject: subjectOf(event),
    // A view that leaves out the session or the agent does not contradict one that names them.
    session: markOf(event.session?.id) ?? stored?.session ?? null,
    agent: markOf(event.session?.agent?.id) ?? stored?.agent ?? null,
  };
  if (idSpansAgents) known.agent = stored?.agent ?? known.agent;
  // A repeat has the stored parent, and if it has the stored subject too, its links have been checked.
  const needsChecking = stored?.subject !== known.subject;
  const problem =
    findNoOp(event) ??
    (stored && findChangedIdentity(known, stored)) ??
    (producer ? findUnknownParent(source, known, history) : undefined) ??
    (stored ? undefined : findCycle(source, known, history)) ??
    (needsChecking
      ? (findWrongAfter(source, known, history) ?? findWrongProposal(source, known, history))
      : undefined);
  if (problem) return { kind: 'refused', problem };
  if (!stored) return { kind: 'new', known };
  const isRevised = needsChecking || stored.session !== known.session || stored.agent !== known.agent;
  return isRevised ? { kind: 'repeat', known } : { kind: 'repeat' };
}

function subjectOf(event: AhpEvent): string | null {
  switch (event.type) {
    case 'task.change.before':
    case 'task.change.after':
      return `${event.task.operation}:${event.task.id}`;
    case 'workspace.change.before':
    case 'workspace.change.after':
      return event.workspace.kind;
    default:
      return null;
  }
}

function taskIdOf({ type, subject }: KnownEvent): string | undefined {
  return type.startsWith('task.') ? subject?.slice(subject.indexOf(':') + 1) : undefined;
}

/** Rules 4, 5 and 6. */
function findNoOp(event: AhpEvent): Finding | undefined {
  if (event.type === 'task.change.after' && event.task.operation === 'update') {
    const { prior = {}, change } = event.task;
    if (!hasAllOf(prior, change)) return undefined;
    const cause = Object.keys(change).length === 0 ? 'it is empty' : '"prior" has the same values';
    return at('/task/change', 'no-op-task', `this update changes nothing; ${cause}`);
  }
  if (event.type === 'workspace.change.after') {
    const { prior = {}, change } = event.workspace;
    if (!hasAllOf(prior, change)) return undefined;
    return at('/workspace/change', 'no-op-workspace', 'this changes nothing; "prior" has the same values');
  }
  if (event.type !== 'file.changed') return undefined;
  const index = event.changes.findIndex(
    ({ operation, before, after }) => operation === 'update' && before && isSameJson(before, after),
  );
  if (index < 0) return undefined;
  return at(
    `/changes/${index}`,
    'no-op-file',
    'this update changes nothing; "before" and "after" are the same part',
  );
}

/** Rule 7. */
function findChangedIdentity(known: KnownEvent, stored: KnownEvent): Finding | undefined {
  const reused = (pointer: string, difference: string): Finding =>
    at(pointer, 'reused-identity', `the id ${quote(known.id)} already belongs to an event ${difference}`);
  if (known.type !== stored.type && stored.type !== LOST_TYPE)
    return reused('/type', `of type ${stored.type}`);
  if (stored.session !== null && known.session !== stored.session)
    return reused('/session/id', 'of another session');
  if (stored.agent !== null && known.agent !== stored.agent)
    return reused('/session/agent/id', 'of another subagent');
  if (known.parent !== stored.parent) {
    const difference =
      stored.parent === null ? 'without a parent' : `with the parent ${quote(stored.parent)}`;
    return reused(known.parent === null ? '/id' : PARENT, difference);
  }
  const task = taskIdOf(stored);
  return task === undefined || task === taskIdOf(known)
    ? undefined
    : reused('/task/id', `of task ${quote(task)}`);
}

/** Rule 8. */
function findUnknownParent(
  source: string,
  { parent }: KnownEvent,
  history: EventHistory,
): Finding | undefined {
  if (parent === null || history.get(source, parent)) return undefined;
  return at(PARENT, 'unknown-parent', `no earlier event of this source has the id ${quote(parent)}`);
}

/** Rule 9. The new event is not stored yet, so a chain that passes through it ends at it. */
function findCycle(source: string, { id, parent }: KnownEvent, history: EventHistory): Finding | undefined {
  if (parent === null) return undefined;
  if (parent === id) return at(PARENT, 'parent-cycle', 'an event cannot be its own parent');
  const [child] = history.childrenOf(source, id);
  if (!child || topOfChain(source, parent, history) !== id) return undefined;
  return at(PARENT, 'parent-cycle', `${quote(parent)} descends from this event, so the link closes a cycle`);
}

function topOfChain(source: string, start: string, history: EventHistory): string {
  const above = (id: string): string | undefined =>
    history.shortcut(source, id) ?? history.get(source, id)?.parent ?? undefined;
  const passed: string[] = [];
  let top = start;
  for (let next = above(top); next !== undefined; next = above(top)) {
    passed.push(top);
    top = next;
  }
  // The last one passed already points at the top.
  for (const id of passed.slice(0, -1)) history.setShortcut(source, id, top);
  return top;
}

/** Rule 10. */
function findWrongAfter(source: string, after: KnownEvent, history: EventHistory): Finding | undefined {
  const parent =
    after.parent !== null && PROPOSAL_OF[after.type] ? history.get(source, after.parent) : undefined;
  if (!parent || !disagree(parent, after)) return undefined;
  return mismatch('proposal-mismatch', after, parent, 'its proposal');
}

/** Rule 11. */
function findWrongProposal(source: string, proposal: KnownEvent, history: EventHistory): Finding | undefined {
  if (proposal.subject === null || PROPOSAL_OF[proposal.type]) return undefined;
  for (const child of history.childrenOf(source, proposal.id)) {
    if (disagree(proposal, child))
      return mismatch('late-proposal-mismatch', proposal, child, 'its recorded after');
  }
  return undefined;
}

function disagree(parent: KnownEvent, child: KnownEvent): boolean {
  return PROPOSAL_OF[child.type] === parent.type && child.subject !== parent.subject;
}

function mismatch(rule: string, refused: KnownEvent, other: KnownEvent, role: string): Finding {
  const differs = (pointer: string, value = ''): Finding =>
    at(pointer, rule, `must match ${role} ${quote(other.id)}, which has ${quote(value)}`);
  const task = taskIdOf(other);
  if (task !== taskIdOf(refused)) return differs('/task/id', task);
  return differs(task === undefined ? '/workspace/kind' : '/task/operation', other.subject?.split(':', 1)[0]);
}
