/** Task and workspace changes in words. Values and statuses stay the agent's own. */
import type { ContextChange } from '../../ledger/query/activity';
import type { Workspace } from '../../protocol/events';
import { clipped } from '../plain-text';

const VALUE_LIMIT = 300;

const WORKSPACE_KINDS: Record<Workspace['kind'], string> = {
  cwd: 'Working folder',
  roots: 'Workspace folders',
  switch: 'Workspace switch',
};

export function phaseOf({ phase, answered }: ContextChange): string {
  return phase === 'proposed' && !answered ? 'proposed, no result' : phase;
}

export function subjectOf(change: ContextChange): string {
  return change.kind === 'workspace'
    ? WORKSPACE_KINDS[change.workspace.kind]
    : `Task ${change.task.id}: ${change.task.operation}`;
}

/** One line for each member, such as `status: pending → completed`. */
export function membersOf(change: ContextChange): string[] {
  const { change: values, prior = {} }: { change: object; prior?: object } =
    change.kind === 'task' ? change.task : change.workspace;
  const earlier = new Map<string, unknown>(Object.entries(prior));
  return Object.entries(values).map(
    ([name, value]) => `${name}: ${earlier.has(name) ? `${shown(earlier.get(name))} → ` : ''}${shown(value)}`,
  );
}

function shown(value: unknown): string {
  return clipped(typeof value === 'string' ? value : JSON.stringify(value), VALUE_LIMIT);
}
