/** Finds the rejected messages of deleted sessions. Their text is stored, so it has to be erased with the session. */
import type { Ledger } from '../database/ledger';
import { wasDeleted } from './tombstones';

/** As much of an event as can be read from a message that is not valid. */
interface UncheckedEvent {
  params?: { event?: UncheckedEvent };
  source?: unknown;
  time?: unknown;
  session?: { id?: unknown; agent?: { id?: unknown } };
}

function parseUncheckedEvent(text: string): UncheckedEvent | undefined {
  try {
    const message = JSON.parse(text) as UncheckedEvent;
    return message.params?.event ?? message;
  } catch {
    return undefined;
  }
}

/** Whether an invalid message predates its session's deletion. One without a readable time is taken to. */
export function isOfDeletedSession(ledger: Ledger, text: string): boolean {
  const { source, session, time } = parseUncheckedEvent(text) ?? {};
  const agent = session?.agent?.id ?? '';
  if (typeof source !== 'string' || typeof session?.id !== 'string' || typeof agent !== 'string')
    return false;
  const dated = typeof time === 'string' ? Date.parse(time) || 0 : 0;
  return wasDeleted(ledger, { source, session: session.id, agent }, dated);
}

/** An invalid message cannot be trusted about its session, so all go that contain one of the ids or name no session. */
export function forgetRejected(ledger: Ledger, nativeIds: string[]): void {
  const quoted = nativeIds.map((id) => JSON.stringify(id).slice(1, -1));
  for (const { id, text } of ledger.all<{ id: number; text: string }>('SELECT id, text FROM rejected')) {
    const session = parseUncheckedEvent(text)?.session;
    const { id: own, agent } = session ?? {};
    // The parsed ids are compared as well as the raw text, since JSON can spell one string in several ways.
    const isOfAnotherSession =
      typeof own === 'string' &&
      !nativeIds.some((each) => each === own || each === agent?.id) &&
      !quoted.some((each) => text.includes(each));
    if (!isOfAnotherSession) ledger.run('DELETE FROM rejected WHERE id = ?', id);
  }
}
