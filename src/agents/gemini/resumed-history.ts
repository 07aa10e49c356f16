/**
 * A resumed Gemini CLI begins with an empty chat, and replaces it once it has loaded the history. It submits a prompt from
 * its command line without waiting for that, so the model would get the prompt alone. But it does wait for the prompt's hook.
 */
import { dirname } from 'node:path';
import { wasWrittenSince } from '../kit/agent-files';
import { textOf } from '../kit/payload';
import { waitUntil } from '../kit/wait-until';
import type { Hook } from './adapter';
import { holdsConversation, transcriptsOfSession } from './transcript';

/** The rest of the time budget is for recording the prompt. */
const SHARE_OF_BUDGET = 3 / 4;

/** Until the history is loaded, hooks name the empty chat's transcript. The load ends with a write to the real one. */
export async function historyLoaded({ payload, session, timeLeft }: Hook): Promise<void> {
  const others = transcriptsOfSession(dirname(session.transcript), session.id).filter(
    (file) => file !== session.transcript,
  );
  if (others.length === 0 || holdsConversation(session.transcript)) return;
  const histories = others.filter(holdsConversation);
  const submittedAt = Date.parse(textOf(payload.timestamp) ?? '');
  if (histories.length === 0 || Number.isNaN(submittedAt)) return;
  const isLoaded = () => histories.some((file) => wasWrittenSince(file, submittedAt));
  await waitUntil(isLoaded, timeLeft() * SHARE_OF_BUDGET);
}
