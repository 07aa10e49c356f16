/** The ways in which Claude Code says that a background command is over. */
import { type Fields, fieldsOf, listOf, textOf } from '../kit/payload';
import type { Signal } from '../kit/signal';
import type { Hook } from './adapter';

const STOPPING_TOOLS = ['TaskStop', 'KillShell', 'KillBash'];
const READING_TOOLS = ['TaskOutput', 'BashOutput'];
const STOPPED = /Successfully (stopped|killed)|is not running/;
const FINAL_STATUSES = ['completed', 'failed', 'killed', 'stopped'];

export function endsInNotification(notification: string): Signal[] {
  const calls = notification.matchAll(/<tool-use-id>([^<]+)<\/tool-use-id>/g);
  return [...calls].map(([, call = '']) => ({ type: 'background-end', call }));
}

/** The tools that stop or read a command start no hook of their own, so their answers are read at the batch's end. */
export function endInAnswer({ tool_name, tool_input, tool_response }: Fields): Signal[] {
  const tool = textOf(tool_name) ?? '';
  const { task_id, shell_id, bash_id } = fieldsOf(tool_input);
  const name = textOf(task_id) ?? textOf(shell_id) ?? textOf(bash_id);
  if (name === undefined) return [];
  const answer = textOf(tool_response) ?? JSON.stringify(tool_response ?? '');
  // The command's own output comes after the first status.
  const status = READING_TOOLS.includes(tool) ? /<status>(\w+)<\/status>/.exec(answer)?.[1] : undefined;
  const isOver = STOPPING_TOOLS.includes(tool) ? STOPPED.test(answer) : FINAL_STATUSES.includes(status ?? '');
  return isOver ? [{ type: 'background-end', name }] : [];
}

/** The end of a turn lists what still runs. Older versions send no list, which proves nothing. */
export function stillRunning({ payload, agent }: Hook): Signal[] {
  if (!Array.isArray(payload.background_tasks)) return [];
  const tasks = listOf(payload.background_tasks).filter(
    ({ status }) => !FINAL_STATUSES.includes(textOf(status) ?? ''),
  );
  // An agent that is still working may have started a command since the list was made.
  const othersMayWork = agent !== undefined || tasks.some(({ type }) => type === 'subagent');
  const running = tasks.map(({ id }) => textOf(id) ?? '');
  return [{ type: 'background-list', which: othersMayWork ? 'agent' : 'session', running }];
}
