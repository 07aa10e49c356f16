/** What one event says of a thread and a later one does not. */
import { readNote, writeNote } from '../../store/notes';
import type { Store } from '../../store/paths';
import { shortHash } from '../../text/short-hash';
import { textOf } from '../kit/payload';

type Topic = 'folder' | 'rollout';

const nameOf = (topic: Topic, thread: string): string => `codex-${topic}-${shortHash(thread)}`;

export const recall = (store: Store, topic: Topic, thread: string): string | undefined =>
  textOf(readNote(store, nameOf(topic, thread)));

export function remember(store: Store, topic: Topic, thread: string, path: string): void {
  writeNote(store, nameOf(topic, thread), path);
}
