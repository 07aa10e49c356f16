/** The events about a session or a turn. */
import { uniqueName } from '../../store/atomic-file';
import { ABANDON_CALLS, sessionEnded, TURN_COMPLETED } from '../kit/common-signals';
import { withoutAttachments } from '../kit/gemini-family/prompt';
import { type Fields, requiredPrompt, requiredText } from '../kit/payload';
import type { Report } from '../kit/signal';
import type { Hook } from './adapter';
import { historyLoaded } from './resumed-history';
import { report, type Session, turnNote } from './session';
import { unreportedEnds } from './settling';
import { readForkedFrom } from './transcript';

const HOOK_CONTEXT = /^<hook_context>.*?<\/hook_context>/s;

/** Each start begins a turn, so that the session's next end gets another event id than its last end. */
export function sessionStarted({ payload, session }: Hook): Report[] {
  const cause = requiredText(payload, 'source');
  // Gemini reports a fork as a resume.
  const forkedFrom =
    cause === 'resume' ? readForkedFrom(session.transcript, session.id, session.cwd) : undefined;
  const isNew = cause === 'startup' || cause === 'clear' || forkedFrom !== undefined;
  const start = report(inNewTurn(session), undefined, [
    ABANDON_CALLS,
    { type: 'session-start', trigger: isNew ? 'startup' : 'resume' },
  ]);
  return [{ ...start, facts: { forkedFrom } }];
}

export function sessionClosed(hook: Hook): Report[] {
  const { session } = hook;
  return [...unreportedEnds(session, { isTurnOver: true }), report(session, undefined, sessionEnded(hook))];
}

export async function turnStarted(hook: Hook): Promise<Report[]> {
  const { payload, session } = hook;
  const prompt = ownWords(payload);
  await historyLoaded(hook);
  // A turn that the user cancels gets no AfterAgent, so its calls are ended here.
  return [
    ...unreportedEnds(session, { isTurnOver: true }),
    report(inNewTurn(session), undefined, [{ type: 'turn-start', prompt }]),
  ];
}

export function turnEnded({ session }: Hook): Report[] {
  return [...unreportedEnds(session, { isTurnOver: true }), report(session, undefined, [TURN_COMPLETED])];
}

/** Gemini gives its turns no ids, so we make them up. */
function inNewTurn(session: Session): Session {
  const turn = uniqueName();
  turnNote.remember(session.store, session, turn);
  return { ...session, turn };
}

function ownWords(payload: Fields): string {
  return withoutAttachments(requiredPrompt(payload)).replace(HOOK_CONTEXT, '').trim();
}
