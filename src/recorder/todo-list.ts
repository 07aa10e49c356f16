/** Turns a to-do list that is always sent whole, and without ids, into task changes. */
import type { Todo } from '../agents/kit/signal';
import type { Reporter } from '../model/open-call';
import type { Task } from '../protocol/events';
import { readNote, writeNote } from '../store/notes';
import { agentPrefix } from '../store/open-calls';
import type { Store } from '../store/paths';
import { shortHash } from '../text/short-hash';

/** An item is identified by its text, so rewording it removes one task and creates another. */
export function todoChanges(store: Store, reporter: Reporter, todos: readonly Todo[]): Task[] {
  const note = `${agentPrefix(reporter)}todos`;
  const earlier = new Map(Object.entries((readNote(store, note) ?? {}) as Record<string, string>));
  const statuses = new Map<string, string>();
  const changes: Task[] = [];
  for (const { title, status } of todos) {
    let id = shortHash(title);
    while (statuses.has(id)) id = shortHash(id);
    statuses.set(id, status);
    const prior = earlier.get(id);
    if (prior === undefined) changes.push({ id, operation: 'create', change: { title, status } });
    else if (prior !== status)
      changes.push({ id, operation: 'update', change: { status }, prior: { status: prior } });
  }
  for (const [id, status] of earlier) {
    if (!statuses.has(id)) changes.push({ id, operation: 'remove', change: {}, prior: { status } });
  }
  writeNote(store, note, Object.fromEntries(statuses));
  return changes;
}
