/** Commands that outlast their call. Only the last line of a tool's answer tells of them, by the id of their shell. */
import { defineNote } from '../kit/notes';
import { type Fields, fieldsOf, requiredText, textOf } from '../kit/payload';
import type { Hook, Statement } from './hook';
import { noteName } from './speaker';

const RUNNING =
  /<command (?:started in (?:detached )?background with shellId: (.+)|with shellId: (.+?) is still running[^>]*)>$/;
const ENDED = /<(?:shellId: (.+) completed.*|command with id: (.+) stopped)>$/;
const NOTIFIED = /\(shellId: ([^()]+)\)[^()]*$/;

const LONGEST_NOTICE = 1024;

/** The id of the call whose command runs in a shell. */
const shellNote = defineNote((key: [root: string, shell: string]) => noteName('shell', ...key), textOf);

const answerIn = (payload: Fields): string => textOf(fieldsOf(payload.tool_result).text_result_for_llm) ?? '';

function shellIn(text: string, notice: RegExp): string | undefined {
  const [, first, second] = notice.exec(text.trimEnd().slice(-LONGEST_NOTICE)) ?? [];
  return first ?? second;
}

/** Returns whether the command of the call that has just ended is still running. If so, its shell is noted. */
export function noteIfStillRunning({ payload, store, speaker }: Hook, call: string): boolean {
  const shell = shellIn(answerIn(payload), RUNNING);
  if (shell !== undefined) shellNote.remember(store, [speaker.root, shell], call);
  return shell !== undefined;
}

/** The answer of a tool that reads or stops a shell may say that the shell's command has ended. */
export const shellAnswered = (hook: Hook): Statement[] =>
  commandEnded(hook, shellIn(answerIn(hook.payload), ENDED));

export function notified(hook: Hook): Statement[] {
  if (!/^shell_.*completed$/.test(textOf(hook.payload.notification_type) ?? '')) return [];
  return commandEnded(hook, shellIn(requiredText(hook.payload, 'message'), NOTIFIED));
}

function commandEnded({ store, speaker }: Hook, shell: string | undefined): Statement[] {
  const call = shell === undefined ? undefined : shellNote.recall(store, [speaker.root, shell]);
  return call === undefined ? [] : [{ about: speaker, signals: [{ type: 'background-end', call }] }];
}
