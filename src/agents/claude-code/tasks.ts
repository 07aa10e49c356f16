/** What the task tools say they applied. They are read at their end, since a task has no id before it is created. */
import { type Fields, fieldsOf, requiredText, textOf } from '../kit/payload';
import type { Signal } from '../kit/signal';

export function taskCreated(payload: Fields): Signal[] {
  const key = requiredText(payload, 'tool_use_id');
  const input = fieldsOf(payload.tool_input);
  const task = fieldsOf(fieldsOf(payload.tool_response).task);
  const change = { subject: task.subject ?? input.subject };
  const description = textOf(input.description);
  return [
    { type: 'task', key, task: { id: requiredText(task, 'id'), operation: 'create', change, description } },
  ];
}

export function taskUpdated(payload: Fields): Signal[] {
  const key = requiredText(payload, 'tool_use_id');
  const input = fieldsOf(payload.tool_input);
  const response = fieldsOf(payload.tool_response);
  const id = requiredText(input, 'taskId');
  const { from, to } = fieldsOf(response.statusChange);
  const prior = from === undefined ? undefined : { status: from };
  if (to === 'deleted') return [{ type: 'task', key, task: { id, operation: 'remove', change: {}, prior } }];
  const updated = Array.isArray(response.updatedFields) ? response.updatedFields : [];
  const change = Object.fromEntries(Object.entries(input).filter(([name]) => updated.includes(name)));
  if (response.success === false || Object.keys(change).length === 0) return [];
  return [{ type: 'task', key, task: { id, operation: 'update', change, prior } }];
}
