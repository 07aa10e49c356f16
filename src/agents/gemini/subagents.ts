/** A subagent's hooks look like the root's. Only the transcripts tell whose call it is. */
import { shortHash } from '../../text/short-hash';
import { signatureOf } from '../kit/pairing';
import { type Fields, fieldsOf, textOf } from '../kit/payload';
import type { Report, Signal } from '../kit/signal';
import { recall, remember, report, type Session, transcriptOf } from './session';
import { type Batch, findBatch, firstPrompt, subagentsActiveSince } from './transcript';

export const signatureOfRow = ({ name, args }: Fields): string => signatureOf(String(name), args);

const waitingIn = (batch: Batch | undefined): Fields[] =>
  batch?.calls.filter(({ status }) => status === 'scheduled') ?? [];

/** The one subagent that waits for this call. Nothing if the root does, or if several agents do. */
export function ownerOf(session: Session, signature: string): string | undefined {
  const waits = (batch: Batch | undefined) =>
    waitingIn(batch).some((row) => signatureOfRow(row) === signature);
  const own = findBatch(session.transcript);
  if (!own || waitingIn(own).length === 0 || waits(own)) return undefined;

  const owners = subagentsActiveSince(session.transcript, session.id, own.time).filter((agent) => {
    const batch = findBatch(transcriptOf(session, agent));
    // One that was killed waits for ever, but did so before the root's present calls.
    return batch !== undefined && batch.time >= own.time && waits(batch);
  });
  return owners.length === 1 ? owners[0] : undefined;
}

/** Its prompt is its title. The event is the same however often it is sent. */
export const subagentStarted = (session: Session, agent: string): Signal => ({
  type: 'turn-start',
  prompt: firstPrompt(transcriptOf(session, agent)),
});

const spawnId = (signature: string, batch: string): string => `${signature}-${shortHash(batch)}`;

/** The id of a running `invoke_agent` call. Its batch is noted, as that will name the subagent once it is over. */
export function noteSpawn(session: Session, signature: string): string {
  const batch = findBatch(session.transcript)?.id;
  if (batch !== undefined) remember(session, 'spawned', batch);
  return spawnId(signature, batch ?? session.turn ?? '');
}

/** Links the subagents of a finished batch to their calls, also those that never called a tool we hear of. */
export function finishedSubagents(session: Session): Report[] {
  const spawned = textOf(recall(session, 'spawned'));
  // Two notes, since hooks run together and one could clear what another has just written.
  if (spawned === undefined || spawned === recall(session, 'linked')) return [];
  const batch = findBatch(session.transcript, ({ id }) => id === spawned);
  if (waitingIn(batch).length > 0) return [];
  remember(session, 'linked', spawned);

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
