/** Decides whether a session can be resumed now, and where. */
import { resumableAgentOf } from '../agents/resume-launch';
import type { StoreContext } from '../ledger/database/store-context';
import { readSessionRecord, SILENCE_MS } from '../ledger/query/sessions';
import { conversationOf, type ResumePoint, resumePointOf } from '../ledger/resume/read-point';
import type { Resumption } from '../model/resume';
import type { SessionRecord } from '../model/session';
import { sessionProcessState } from '../recorder/session-process';
import { agentOf } from './wording';

const NOT_OURS = 'Only a session that Agent Lineage itself saw start or work in a folder can be resumed.';

export function resumptionOf(context: StoreContext, asked: number): Resumption {
  const { ledger } = context;
  const session = readSessionRecord(ledger, conversationOf(ledger, asked));
  const names = { session: session.id, title: session.title, agentTitle: agentOf(session) };
  const point = resumePointOf(ledger, asked);
  if (!point) return { ...names, kind: 'impossible', why: NOT_OURS };
  const agent = resumableAgentOf(session.source);
  if (agent === undefined) {
    const why = `${names.agentTitle} cannot resume a session from a command.`;
    return { ...names, kind: 'impossible', why };
  }
  const target = { agent, nativeId: session.nativeId, folder: point.folder, project: point.project };
  const why = whyOpen(context, session, point);
  return why === undefined ? { ...names, kind: 'ready', target } : { ...names, kind: 'open', target, why };
}

function whyOpen(
  { store, ledger }: StoreContext,
  session: SessionRecord,
  { hasEnded, time }: ResumePoint,
): string | undefined {
  if (hasEnded) return undefined;
  const state = sessionProcessState(store, { source: session.source, session: { id: session.nativeId } });
  if (state === 'alive') return `The session is still open in ${agentOf(session)}.`;
  if (state === 'gone' || ledger.now() - time > SILENCE_MS) return undefined;
  return `The session may still be open in ${agentOf(session)}: it was active a short while ago, and reported no end.`;
}
