/** A rejected message is kept whole, so one of a deleted session has to be recognised although it is not valid. */
import type { Ledger } from '../database/ledger';
import { wasDeleted } from './tombstones';

/** As much of an event as can be read from a message that is not valid. */
interface Claimed {
  params?: { event?: Claimed };
  source?: unknown;
  time?: unknown;
  session?: { id?: unknown; agent?: { id?: unknown } };
}

function claimedEvent(text: string): Claimed | undefined {
  try {
    const message = JSON.parse(text) as Claimed;
    return message.params?.event ?? message;
  } catch {
    return undefined;
  }
}

/** Without a readable time, it may be from before the deletion. */
export function isOfDeletedSession(ledger: Ledger, text: string): boolean {
  const { source, session, time } = claimedEvent(text) ?? {};
  const agent = session?.agent?.id ?? '';
  if (typeof source !== 'string' || typeof session?.id !== 'string' || typeof agent !== 'string')
    return false;
  const dated = typeof time === 'string' ? Date.parse(time) || 0 : 0;
  return wasDeleted(ledger, { source, session: session.id, agent }, dated);
}

/** A rejected event has no owner we can trust, so any that holds one of the ids goes, and any that names no session. */
export function forgetRejected(ledger: Ledger, nativeIds: string[]): void {
  const quoted = nativeIds.map((id) => JSON.stringify(id).slice(1, -1));
  for (const { id, text } of ledger.all<{ id: number; text: string }>('SELECT id, text FROM rejected')) {
    const session = claimedEvent(text)?.session;
    const { id: own, agent } = session ?? {};
    // The ids are compared as they were read too, since JSON can spell one in several ways.
    const isAnothers =
      typeof own === 'string' &&
      !nativeIds.some((each) => each === own || each === agent?.id) &&
      !quoted.some((each) => text.includes(each));
    if (!isAnothers) ledger.run('DELETE FROM rejected WHERE id = ?', id);
  }
}
