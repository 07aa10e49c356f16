/**
 * What an agent is told: prompts, its parent's further instructions, and notifications. The hook and the history import
 * both read them here, so that they give a turn the same id and the same cause.
 */
import type { TurnCause } from '../../protocol/extensions';
import { shortHash } from '../../text/short-hash';
import { type Fields, fieldsOf, textOf } from '../kit/payload';
import type { Call, TurnStart } from '../kit/signal';
import { parseRow } from '../kit/json-rows';
import { blocksOf, textsOf } from './content';

export interface Message {
  /** `command` is a slash command. It begins a turn only if the model answers. */
  kind: 'prompt' | 'command' | 'instruction' | 'notification';
  text: string;
  /** Set for a message that has no prompt id of its own: the id of its row. */
  rowId?: string;
  /** It was handed to the model between two calls of a running turn. */
  isMidTurn?: boolean;
}

const LOCAL_OUTPUT = /^<(local-command|bash)-\w+>/;
const ADDED_CONTEXT = /^<(system-reminder|ide_\w+)>/;
const INSTRUCTION_OPENING = 'The coordinator sent a message while you were working:\n';
const INSTRUCTION_CLOSING = '\n\nAddress this before completing your current task.';
const NOTIFIED_TASK = /<task-notification>\s*<task-id>([^<]*)<\/task-id>(?:\s*<tool-use-id>([^<]+)<)?/g;

/** Claude Code's notice that background work has ended arrives as a prompt. */
export const submittedMessage = (text: string): Message => ({
  kind: text.trimStart().startsWith('<task-notification>') ? 'notification' : 'prompt',
  text,
});

export const isInterruption = (row: Fields): boolean =>
  wordsOf(fieldsOf(row.message).content).startsWith('[Request interrupted by user');

/** Nothing for the many other things that Claude Code writes as user rows and attachments. */
export function messageIn(row: Fields, isSubagent: boolean): Message | undefined {
  const attachment = fieldsOf(row.attachment);
  if (attachment.type === 'queued_command') {
    const message = messageFrom(attachment, wordsOf(attachment.prompt));
    return message && { ...message, rowId: textOf(row.uuid), isMidTurn: true };
  }
  const { content } = fieldsOf(row.message);
  if (row.type !== 'user' || row.isCompactSummary === true || isInterruption(row)) return undefined;
  if (blocksOf(content).some(({ type }) => type === 'tool_result')) return undefined;
  const text = wordsOf(content);
  // A subagent's rows carry the id of the main session's latest prompt, whatever the subagent works for.
  if (isSubagent && row.origin !== undefined) {
    const message = messageFrom(row, text);
    return message && { ...message, rowId: textOf(row.uuid) };
  }
  if (row.isMeta === true || LOCAL_OUTPUT.test(text)) return undefined;
  if (!/^<command-(name|message)>/.test(text)) return submittedMessage(text);
  return { kind: 'command', text: `${tagged(text, 'command-name')} ${tagged(text, 'command-args')}`.trim() };
}

/** Older versions name no origin. */
function messageFrom({ origin, isMeta }: Fields, text: string): Message | undefined {
  const sender = fieldsOf(origin).kind;
  if (sender === 'coordinator') return { kind: 'instruction', text: unwrapped(text) };
  if (sender === 'task-notification') return { kind: 'notification', text };
  return isMeta !== true && (sender ?? 'human') === 'human' ? submittedMessage(text) : undefined;
}

function wordsOf(content: unknown): string {
  const texts = textsOf(content);
  return texts.filter((each) => texts.length === 1 || !ADDED_CONTEXT.test(each)).join('\n');
}

const unwrapped = (text: string): string =>
  text.startsWith(INSTRUCTION_OPENING) && text.endsWith(INSTRUCTION_CLOSING)
    ? text.slice(INSTRUCTION_OPENING.length, -INSTRUCTION_CLOSING.length)
    : text;

function tagged(text: string, tag: string): string {
  const [start, end] = [text.indexOf(`<${tag}>`), text.lastIndexOf(`</${tag}>`)];
  return start < 0 || end < start ? '' : text.slice(start + tag.length + 2, end);
}

export interface Listener {
  session: string;
  agent: string | undefined;
  /** The cause of the turn that is still going on, if one is. */
  running: TurnCause | undefined;
  /** The call that last started or instructed a subagent. */
  lastCallTo: (agent: string) => string | undefined;
}

/** The turn that a message begins. A notification that arrives in a prompt's turn begins none: that work goes on. */
export function turnStartOf(message: Message, listener: Listener): TurnStart | undefined {
  const { kind, text } = message;
  const { session, agent, running, lastCallTo } = listener;
  if (kind === 'instruction') {
    if (agent === undefined) return undefined;
    return {
      type: 'turn-start',
      prompt: text,
      cause: { kind: 'message', key: messageKey(session, agent, text) },
    };
  }
  if (kind !== 'notification')
    return {
      type: 'turn-start',
      prompt: text,
      cause: message.rowId && agent ? { kind: 'unknown' } : undefined,
    };

  if (message.isMidTurn && running?.kind !== 'notification') return undefined;
  const named = [...text.matchAll(NOTIFIED_TASK)].map(([, task = '', call]) => call ?? lastCallTo(task));
  // The model answers notifications that come together as one, so what follows may be owed to any of them.
  const earlier = running?.kind === 'notification' ? [running.calls] : [];
  const lists = [...earlier, named];
  const isKnown = lists.every((calls) => calls.length > 0 && !calls.includes(undefined));
  const calls = isKnown ? [...new Set(lists.flat().filter((call) => call !== undefined))] : [];
  return { type: 'turn-start', cause: { kind: 'notification', calls } };
}

/** A subagent's transcript does not name the call that sent it a message, so both sides make this key. */
const messageKey = (session: string, agent: string, text: string): string =>
  shortHash(JSON.stringify([session, agent, text.trim()]));

/** A SendMessage call that reached a subagent. `answer` is the result as the model sees it. */
export function sentMessage(
  session: string,
  use: { id: unknown; tool: unknown; input: unknown },
  answer: unknown,
): { call: Call; recipient: string } | undefined {
  if (use.tool !== 'SendMessage') return undefined;
  const { to, message } = fieldsOf(use.input);
  const result = parseRow(textsOf(answer)[0] ?? '');
  // `to` may be a name that the subagent was given.
  const recipient = textOf(result.resumedAgentId) ?? textOf(fieldsOf(result.pin).id) ?? textOf(to);
  const [id, text] = [textOf(use.id), textOf(message)];
  if (result.success !== true || !recipient || !id || !text) return undefined;
  return {
    call: { id, tool: use.tool, kind: 'spawn', message: messageKey(session, recipient, text) },
    recipient,
  };
}
