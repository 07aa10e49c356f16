/** Tells the person's words from the many other things that Claude Code writes as user rows. */
import { type Fields, fieldsOf } from '../../agents/kit/payload';
import { textsOf } from './rows';

export type UserText =
  | { kind: 'prompt'; text?: string }
  /** A slash command. It begins a turn only if the model answers. */
  | { kind: 'command'; text: string }
  | { kind: 'interruption' | 'other' };

const LOCAL_OUTPUT = /^<(local-command|bash)-\w+>/;
const ADDED_CONTEXT = /^<(system-reminder|ide_\w+)>/;

export function userTextOf(row: Fields): UserText {
  if (row.isMeta === true || row.isCompactSummary === true) return { kind: 'other' };
  const texts = textsOf(fieldsOf(row.message).content);
  const text = texts.filter((each) => texts.length === 1 || !ADDED_CONTEXT.test(each)).join('\n');
  if (text.startsWith('[Request interrupted by user')) return { kind: 'interruption' };
  if (LOCAL_OUTPUT.test(text)) return { kind: 'other' };
  if (text.trimStart().startsWith('<task-notification>')) return { kind: 'prompt' };
  if (!/^<command-(name|message)>/.test(text)) return { kind: 'prompt', text };
  return { kind: 'command', text: `${tagged(text, 'command-name')} ${tagged(text, 'command-args')}`.trim() };
}

function tagged(text: string, tag: string): string {
  const [start, end] = [text.indexOf(`<${tag}>`), text.lastIndexOf(`</${tag}>`)];
  return start < 0 || end < start ? '' : text.slice(start + tag.length + 2, end);
}
