import { readNote, writeNote } from '../../store/notes';
import type { Store } from '../../store/paths';
import { shortHash } from '../../text/short-hash';
import { textOf } from '../kit/payload';
import type { SessionFolder } from './session-folder';
import { noteName } from './speaker';

const OPENING_LENGTH = 20;

const openingOf = (text: string): string =>
  shortHash(text.replace(/\s+/g, ' ').trim().slice(0, OPENING_LENGTH));

export function noteFirstPrompt(store: Store, root: string, prompt: string): void {
  writeNote(store, noteName('opening', root), openingOf(prompt));
}

/** Until a session is named, its name is its first prompt. As a title, that would outlast the session's deletion. */
export function titleOf(store: Store, root: string, folder: SessionFolder): string | undefined {
  const name = folder.name();
  const isPrompt =
    name && !name.isUsers && readNote(store, noteName('opening', root)) === openingOf(name.text);
  return isPrompt ? undefined : name?.text;
}

export interface Fork {
  /** Null if the record does not say. */
  origin: string | null;
  /** It has had no prompt of its own yet, so all its work will be seen. */
  isFresh: boolean;
}

/** Hooks report a fork as a resume. Its proof is the transcript's record of a fork into this very id. */
export function forkOf(root: string, folder: SessionFolder): Fork | undefined {
  const rows = folder.rows('session.info', 'user.message');
  const messages = rows.map(({ data }) => (data.infoType === 'fork' && textOf(data.message)) || '');
  const at = messages.findLastIndex((text) => text.startsWith('Forked from ') && text.endsWith(`(${root}).`));
  if (at < 0) return undefined;
  // The titles beside the ids are JSON strings, and may hold anything.
  const [, origin = null] =
    /^Forked from (?:"(?:[^"\\]|\\.)*" )?\(([\w-]+)\) as /.exec(messages[at] ?? '') ?? [];
  return { origin, isFresh: !rows.slice(at).some(({ type }) => type === 'user.message') };
}
