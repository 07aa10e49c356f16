/** The events for a change of a session's tasks or working folder. */
import type { Signal } from '../../agents/kit/signal';
import type { Reporter } from '../../model/open-call';
import type { AhpEvent } from '../../protocol/events';
import { envelope, eventId } from './envelope';

export function taskEvent(
  { key, task }: Extract<Signal, { type: 'task' }>,
  reporter: Reporter,
  time: string,
): AhpEvent {
  return {
    ...envelope(reporter, eventId(reporter, 'task', key, task.id), time),
    type: 'task.change.after',
    task,
  };
}

export function folderEvent(
  { from, to }: Extract<Signal, { type: 'folder' }>,
  reporter: Reporter,
  time: string,
  unique: string,
): AhpEvent {
  return {
    ...envelope(reporter, eventId(reporter, 'folder', unique), time),
    type: 'workspace.change.after',
    workspace: { kind: 'cwd', change: { cwd: to }, prior: from === undefined ? undefined : { cwd: from } },
  };
}
