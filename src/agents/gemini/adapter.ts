import { uniqueName } from '../../store/atomic-file';
import { ABANDON_CALLS, sessionEnded, TURN_COMPLETED } from '../kit/common-signals';
import {
  type Fields,
  fieldsOf,
  requiredPrompt,
  requiredText,
  skipUnknownEvent,
  textOf,
} from '../kit/payload';
import type { AdapterContext, Report } from '../kit/signal';
import { PID_VARIABLE, recall, remember, report, type Session } from './session';
import { settleCalls } from './settling';
import { finishedSubagents } from './subagents';
import { callEnded, callStarted } from './tools';
import { forkOrigin } from './transcript';

/** Gemini adds the files that a prompt mentions with `@` after this line. They may be secrets. */
const ATTACHMENTS = '--- Content from referenced files ---';
const HOOK_CONTEXT = /^<hook_context>.*?<\/hook_context>/s;

export function translate(input: unknown, { env, store }: AdapterContext): Report[] {
  const payload = fieldsOf(input);
  const event = requiredText(payload, 'hook_event_name');
  const session: Session = {
    store,
    id: requiredText(payload, 'session_id'),
    cwd: requiredText(payload, 'cwd'),
    // It is empty when Gemini could not write one.
    transcript: textOf(payload.transcript_path) ?? '',
    pid: Number(env[PID_VARIABLE]) || undefined,
  };
  session.turn = textOf(recall(session, 'turn'));
  const catchUp = (isTurnOver: boolean) => [
    ...finishedSubagents(session),
    ...settleCalls(session, isTurnOver),
  ];

  switch (event) {
    case 'BeforeTool':
      return [...catchUp(false), ...callStarted(session, payload)];
    case 'AfterTool':
      return callEnded(session, payload);
    case 'SessionStart':
      return [started(session, requiredText(payload, 'source'))];
    case 'BeforeAgent': {
      const prompt = ownWords(payload);
      // A turn that the user cancels gets no AfterAgent.
      return [...catchUp(true), report(inNewTurn(session), undefined, [{ type: 'turn-start', prompt }])];
    }
    case 'AfterAgent':
      return [...catchUp(true), report(session, undefined, [TURN_COMPLETED])];
    case 'SessionEnd':
      return [...catchUp(true), report(session, undefined, sessionEnded(payload))];
    default:
      return skipUnknownEvent(event, payload);
  }
}

/** Gemini names no turns. */
function inNewTurn(session: Session): Session {
  const turn = uniqueName();
  remember(session, 'turn', turn);
  return { ...session, turn };
}

/** A fork calls itself a resume. Each start has a turn of its own, so that its end is told from the last one's. */
function started(session: Session, source: string): Report {
  const forkedFrom =
    source === 'resume' ? forkOrigin(session.transcript, session.id, session.cwd) : undefined;
  const isNew = source === 'startup' || source === 'clear' || forkedFrom !== undefined;
  const start = report(inNewTurn(session), undefined, [
    ABANDON_CALLS,
    { type: 'session-start', trigger: isNew ? 'startup' : 'resume' },
  ]);
  return { ...start, facts: { forkedFrom } };
}

function ownWords(payload: Fields): string {
  return (requiredPrompt(payload).split(ATTACHMENTS, 1)[0] ?? '').replace(HOOK_CONTEXT, '').trim();
}
