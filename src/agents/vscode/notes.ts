/** What VS Code's payloads leave out. Hooks of parallel subagents overlap, so each fact has a note of its own. */
import { readNote, writeNote } from '../../store/notes';
import type { Store } from '../../store/paths';
import { shortHash } from '../../text/short-hash';

interface Facts {
  /** By session: the current turn, or null before the first. */
  turn: string | null;
  /** By session, turn and text: that this is the task of a subagent. */
  task: true;
  /** By the id that a call and its subagent share. */
  spawn: { session: string; call: string; child?: { session: string; id: string; type?: string } };
}

export type Spawn = Facts['spawn'];

const nameOf = (kind: keyof Facts, key: unknown[]): string =>
  `vscode-${kind}-${shortHash(JSON.stringify(key))}`;

export function recall<Kind extends keyof Facts>(
  store: Store,
  kind: Kind,
  key: unknown[],
): Facts[Kind] | undefined {
  return readNote(store, nameOf(kind, key)) as Facts[Kind] | undefined;
}

export function remember<Kind extends keyof Facts>(
  store: Store,
  kind: Kind,
  key: unknown[],
  fact: Facts[Kind],
): void {
  writeNote(store, nameOf(kind, key), fact);
}
