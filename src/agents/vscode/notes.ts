/** What VS Code's payloads leave out. Hooks of parallel subagents overlap, so each fact has a note of its own. */
import { shortHash } from '../../text/short-hash';
import { defineNote } from '../kit/notes';

const namedByKey =
  (topic: string) =>
  (key: unknown[]): string =>
    `vscode-${topic}-${shortHash(JSON.stringify(key))}`;

/** The session's current turn, or null before its first. */
export const turnNote = defineNote<[session: unknown], string | null>(namedByKey('turn'));

/** Marks a text as the task of a subagent. */
export const taskNote = defineNote<[session: string, turn?: string, text?: string], true>(namedByKey('task'));

export interface Spawn {
  session: string;
  call: string;
  child?: { session: string; id: string; type?: string };
}

/** By the id of a call or of its subagent. The call's id is the subagent's with a counter after it. */
export const spawnNote = defineNote<string, Spawn>((id) =>
  namedByKey('spawn')([id.replace(/__vscode-\d+$/, '')]),
);
