/** Commands that outlast their call. Only the last line of a tool's answer tells of them, by the id of their shell. */
import { readNote, writeNote } from '../../store/notes';
import type { Store } from '../../store/paths';
import { textOf } from '../kit/payload';
import type { Signal } from '../kit/signal';
import { noteName } from './speaker';

const RUNNING =
  /<command (?:started in (?:detached )?background with shellId: (.+)|with shellId: (.+?) is still running[^>]*)>$/;
const ENDED = /<(?:shellId: (.+) completed.*|command with id: (.+) stopped)>$/;
const NOTIFIED = /\(shellId: ([^()]+)\)[^()]*$/;

const LONGEST_NOTICE = 1024;

function shellIn(text: string, notice: RegExp): string | undefined {
  const [, first, second] = notice.exec(text.trimEnd().slice(-LONGEST_NOTICE)) ?? [];
  return first ?? second;
}

/** Whether the call's command is still running. If so, its shell is noted. */
export function goesOn(store: Store, root: string, call: string, answer: string): boolean {
  const shell = shellIn(answer, RUNNING);
  if (shell !== undefined) writeNote(store, noteName('shell', root, shell), call);
  return shell !== undefined;
}

export const backgroundEnded = (store: Store, root: string, answer: string): Signal[] =>
  ended(store, root, shellIn(answer, ENDED));

export const backgroundNotified = (store: Store, root: string, message: string): Signal[] =>
  ended(store, root, shellIn(message, NOTIFIED));

function ended(store: Store, root: string, shell: string | undefined): Signal[] {
  const call = shell === undefined ? undefined : textOf(readNote(store, noteName('shell', root, shell)));
  return call === undefined ? [] : [{ type: 'background-end', call }];
}
