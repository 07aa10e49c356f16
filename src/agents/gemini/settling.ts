/** A denied call gets no AfterTool, and a background command no word of its end. */
import type { OpenCall } from '../../model/open-call';
import { isGone, markProcess } from '../../store/process-mark';
import { shortHash } from '../../text/short-hash';
import { agentOf, hasSignature } from '../kit/pairing';
import type { Fields } from '../kit/payload';
import type { Report, Signal } from '../kit/signal';
import { openCalls, recall, remember, report, type Session, transcriptOf } from './session';
import { signatureOfRow } from './subagents';
import { findBatch } from './transcript';

const REFUSAL =
  /"error":"(Tool execution (denied by policy|blocked|for .* requires user confirmation)|Agent execution stopped by hook|\[Operation Cancelled\] (Reason: )?User (denied execution|cancelled operation))/;

/** Ends the calls that the transcripts show to be over. Once the turn is over, so are all others. */
export function settleCalls(session: Session, isTurnOver: boolean): Report[] {
  return openCalls(session).flatMap((call) => {
    const signal = call.background ? backgroundEnd(session, call) : settlement(session, call, isTurnOver);
    return signal ? report(session, agentOf(call), [signal]) : [];
  });
}

function settlement(session: Session, call: OpenCall, isTurnOver: boolean): Signal | undefined {
  const batch = findBatch(transcriptOf(session, agentOf(call)), ({ time }) => time <= call.since);
  const rows = batch?.calls.filter((row) => hasSignature(call.id, signatureOfRow(row))) ?? [];
  const isOver = rows.length > 0 && rows.every(({ status }) => status !== 'scheduled');
  if (!isOver && !isTurnOver) return undefined;
  const as = rows.some((row) => neverRan(call, row)) ? 'denied' : 'unclosed';
  return { type: 'settle', which: { calls: [call.id] }, as };
}

/** An edit writes all or nothing. Anything else may have failed halfway, so Gemini has to say that it was refused. */
function neverRan({ kind }: OpenCall, { status, result }: Fields): boolean {
  if (status !== 'error' && status !== 'cancelled') return false;
  return kind === 'edit' || REFUSAL.test(JSON.stringify(result ?? null));
}

const groupNote = (call: string): string => `group-${shortHash(call)}`;

export function noteBackground(session: Session, call: string, group: number): void {
  remember(session, groupNote(call), { ...markProcess(process.pid), pid: group });
}

function backgroundEnd(session: Session, { id }: OpenCall): Signal | undefined {
  const mark = recall(session, groupNote(id)) as { pid: number; host: string } | undefined;
  // The negative id stands for the process group, which holds what the command left running.
  const isOver = mark !== undefined && isGone(mark) && isGone({ ...mark, pid: -mark.pid });
  return isOver ? { type: 'background-end', call: id } : undefined;
}
