/** The tools by which the model tells of its progress: its to-do list, its topic, and a subagent's finish. */
import { TURN_COMPLETED } from '../kit/common-signals';
import { type Fields, fieldsOf, requiredList, requiredText, textOf } from '../kit/payload';
import type { Signal } from '../kit/signal';
import type { EndReader } from './adapter';
import { report } from './session';
import { callingSubagent, subagentStarted } from './subagents';

export const todosWritten: EndReader = (session, { input, signature }) => [
  report(session, callingSubagent(session, signature), [todosIn(input)]),
];

/** The tracker is one list for the whole session, and each result shows all of it. */
export const trackerChanged: EndReader = (session, { response }) => [
  report(session, undefined, [todosIn(fieldsOf(response.returnDisplay))]),
];

export const topicUpdated: EndReader = (session, { input, signature }) => {
  const title = textOf(input.title);
  if (!title) return [];
  return [{ ...report(session, callingSubagent(session, signature), [{ type: 'label' }]), facts: { title } }];
};

export const taskCompleted: EndReader = (session, { signature }) => {
  const agent = callingSubagent(session, signature);
  return agent === undefined
    ? []
    : [report(session, agent, [subagentStarted(session, agent), TURN_COMPLETED])];
};

function todosIn(fields: Fields): Signal {
  const todos = requiredList(fields, 'todos').map((todo) => ({
    title: requiredText(todo, 'description').trim(),
    status: requiredText(todo, 'status'),
  }));
  return { type: 'todos', todos };
}
