/** Whose event it is, and in which turn. A subagent's events name its parent but not its root, and none names a turn. */
import { basename, dirname } from 'node:path';
import { uniqueName } from '../../store/atomic-file';
import { readNote, writeNote } from '../../store/notes';
import type { Store } from '../../store/paths';
import { shortHash } from '../../text/short-hash';
import { type Fields, fieldsOf, requiredText, textOf } from '../kit/payload';
import type { Subagent } from '../kit/signal';
import { SOURCES } from '../sources';

export const SOURCE = SOURCES.copilot;

export interface Speaker {
  root: string;
  agent?: Subagent;
  turn?: string;
  /** A subagent's parent, unless that is the root, and the turn in which the parent started it. */
  parentAgent?: string;
  spawnTurn?: string;
}

type Topic = 'turn' | 'subagent' | 'linked' | 'opening' | 'shell';

export const noteName = (topic: Topic, ...ids: string[]): string =>
  `copilot-${topic}-${shortHash(ids.join(' '))}`;

export const knownSubagent = (store: Store, id: string): Speaker | undefined =>
  readNote(store, noteName('subagent', id)) as Speaker | undefined;

const turnOf = (store: Store, root: string): string | undefined =>
  textOf(fieldsOf(readNote(store, noteName('turn', root))).turn);

/** `isNew` marks the first event of a subagent. */
export function speakerOf(payload: Fields, store: Store): Speaker & { isNew?: boolean } {
  const id = textOf(payload.agent_id);
  if (id === undefined) {
    const root = textOf(payload.sessionId) ?? requiredText(payload, 'session_id');
    return { root, turn: turnOf(store, root) };
  }
  const known = knownSubagent(store, id);
  if (known) return known;

  const parentId = requiredText(payload, 'parent_agent_id');
  const parent = knownSubagent(store, parentId);
  const transcript = textOf(payload.transcriptPath) ?? textOf(payload.transcript_path);
  const root = parent?.root ?? (transcript === undefined ? parentId : basename(dirname(transcript)));
  const turn = parent ? parent.turn : turnOf(store, root);
  const speaker: Speaker = {
    root,
    agent: { id, type: textOf(payload.agent_type) },
    turn,
    parentAgent: parentId === root ? undefined : parentId,
    spawnTurn: turn,
  };
  writeNote(store, noteName('subagent', id), speaker);
  return { ...speaker, isNew: true };
}

/** A subagent works for the prompt that started it, until its parent sends it another message. */
export function beginTurn(store: Store, speaker: Speaker): string | undefined {
  const { root, agent, parentAgent } = speaker;
  if (!agent) {
    const turn = uniqueName();
    writeNote(store, noteName('turn', root), { turn });
    return turn;
  }
  const turn = (parentAgent && knownSubagent(store, parentAgent)?.turn) || turnOf(store, root);
  if (turn !== speaker.turn) writeNote(store, noteName('subagent', agent.id), { ...speaker, turn });
  return turn;
}
