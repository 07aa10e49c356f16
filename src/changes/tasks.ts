/** Summarises each task for display. A status is the agent's own word, and a task's changes are listed, not merged. */
import type { ContextChange } from '../ledger/query/activity';

export type TaskChange = Extract<ContextChange, { kind: 'task' }>;

export interface TaskSummary {
  id: string;
  title: string;
  /** `proposed`: nothing is known to have been applied. */
  standing: 'proposed' | 'applied' | 'removed';
  /** The last `status` that an applied change carried. */
  status: string | null;
  /** Proposals with no result, and with nothing applied since. */
  pending: TaskChange[];
  /** Oldest first. */
  changes: TaskChange[];
}

const TITLE_KEYS = ['subject', 'title', 'content'];

function titleOf({ task }: TaskChange): string | undefined {
  return TITLE_KEYS.map((key) => task.change[key]).find((value) => typeof value === 'string');
}

export function summarizeTasks(all: readonly ContextChange[]): TaskSummary[] {
  const byTask = Map.groupBy(
    all.filter((change) => change.kind === 'task'),
    (change) => change.task.id,
  );
  return [...byTask].map(([id, changes]) => {
    const applied = changes.filter((change) => change.phase === 'applied');
    const last = applied.at(-1);
    const status = applied.findLast((change) => 'status' in change.task.change)?.task.change.status;
    const titleSources = [...applied.toReversed(), ...changes];
    return {
      id,
      title:
        titleSources.map(titleOf).find(Boolean) ??
        titleSources.map(({ task }) => task.description).find(Boolean) ??
        id,
      standing: last ? (last.task.operation === 'remove' ? 'removed' : 'applied') : 'proposed',
      status: status === undefined ? null : typeof status === 'string' ? status : JSON.stringify(status),
      pending: changes.slice(last ? changes.indexOf(last) + 1 : 0).filter((change) => !change.answered),
      changes,
    };
  });
}
