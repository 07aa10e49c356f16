/** A subagent's hooks look like the root's. Only the transcripts tell whose call it is. */
import { shortHash } from '../../text/short-hash';
import { signatureOf } from '../kit/pairing';
import { type Fields, fieldsOf, textOf } from '../kit/payload';
import type { Report, Signal } from '../kit/signal';
import { defineSessionNote, report, type Session, transcriptOf } from './session';
import { type Batch, findBatch, firstPrompt, subagentsActiveSince } from './transcript';

/**
 * The id of the last batch that started subagents, and of the last whose subagents were linked. They are two notes
 * because hooks run at the same time, and with one note a hook could clear what another has just written.
 */
const spawnedNote = defineSessionNote('spawned');
const linkedNote = defineSessionNote('linked');

export const signatureOfRow = ({ name, args }: Fields): string => signatureOf(String(name), args);

const waitingIn = (batch: Batch | undefined): Fields[] =>
  batch?.calls.filter(({ status }) => status === 'scheduled') ?? [];

/** The one subagent whose transcript shows this call as scheduled. Nothing if the root's does, or if several do. */
export function callingSubagent(session: Session, signature: string): string | undefined {
  const waits = (batch: Batch | undefined) =>
    waitingIn(batch).some((row) => signatureOfRow(row) === signature);
  const own = findBatch(session.transcript);
  if (!own || waitingIn(own).length === 0 || waits(own)) return undefined;

  const callers = subagentsActiveSince(session.transcript, session.id, own.time).filter((agent) => {
    const batch = findBatch(transcriptOf(session, agent));
    // A subagent that was killed leaves its calls scheduled for ever, but they are older than the root's present batch.
    return batch !== undefined && batch.time >= own.time && waits(batch);
  });
  return callers.length === 1 ? callers[0] : undefined;
}

/** A subagent's first prompt serves as its title. The event is the same however often it is sent. */
export const subagentStarted = (session: Session, agent: string): Signal => ({
  type: 'turn-start',
  prompt: firstPrompt(transcriptOf(session, agent)),
});

const spawnId = (signature: string, batch: string): string => `${signature}-${shortHash(batch)}`;

/** The id of a running `invoke_agent` call. The call's batch is noted, as the finished batch will name the subagent. */
export function noteSpawn(session: Session, signature: string): string {
  const batch = findBatch(session.transcript)?.id;
  if (batch !== undefined) spawnedNote.remember(session.store, session, batch);
  return spawnId(signature, batch ?? session.turn ?? '');
}

/** Links the subagents of a finished batch to their calls, also those that never called a tool we hear of. */
export function finishedSubagents(session: Session): Report[] {
  const spawned = spawnedNote.recall(session.store, session);
  if (spawned === undefined || spawned === linkedNote.recall(session.store, session)) return [];
  const batch = findBatch(session.transcript, ({ id }) => id === spawned);
  if (waitingIn(batch).length > 0) return [];
  linkedNote.remember(session.store, session, spawned);

  return (batch?.calls ?? []).flatMap((row) => {
    const id = textOf(row.agentId);
    if (id === undefined) return [];
    const child = { id, type: textOf(fieldsOf(row.args).agent_name) };
    return report(session, id, [
      subagentStarted(session, id),
      { type: 'subagent-link', child, call: spawnId(signatureOfRow(row), spawned) },
      { type: 'turn-end', outcome: outcomeOf(row) },
    ]);
  });
}

const outcomeOf = ({ status }: Fields) =>
  status === 'success' ? 'completed' : status === 'cancelled' ? 'cancelled' : 'failed';
