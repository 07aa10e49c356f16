import type { Signal } from '../../agents/kit/signal';
import type { AhpEvent } from '../../protocol/events';
import { uniqueName } from '../../store/atomic-file';
import type { Origin } from '../../store/open-calls';
import { envelope, eventId } from './envelope';

export function taskEvent(
  { key, task }: Extract<Signal, { type: 'task' }>,
  origin: Origin,
  time: string,
): AhpEvent {
  return {
    ...envelope(origin, eventId(origin, 'task', key, task.id), time),
    type: 'task.change.after',
    task,
  };
}

export function folderEvent(
  { from, to }: Extract<Signal, { type: 'folder' }>,
  origin: Origin,
  time: string,
): AhpEvent {
  return {
    ...envelope(origin, eventId(origin, 'folder', uniqueName()), time),
    type: 'workspace.change.after',
    workspace: { kind: 'cwd', change: { cwd: to }, prior: from === undefined ? undefined : { cwd: from } },
  };
}
