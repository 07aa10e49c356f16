/** Live messages that could not be recorded. Nobody was watching when they came, so the newest are kept. */
import { hash } from 'node:crypto';
import { LONGEST_REJECTED, MOST_REJECTED } from '../protocol/limits';
import type { Problem } from '../protocol/problem';
import type { Ledger } from './database';
import { formatTime } from './occurrence';
import { wasDeleted } from './tombstones';

export { MOST_REJECTED };

export interface Rejected {
  time: string;
  /** Cut after 64 KiB. */
  text: string;
  problems: Omit<Problem, 'line'>[];
}

export function keepRejected(ledger: Ledger, text: string, problems: Rejected['problems']): void {
  if (isOfDeletedSession(ledger, text)) return;
  ledger.run(
    'INSERT OR IGNORE INTO rejected (digest, time, text, problems) VALUES (?, ?, ?, ?)',
    hash('sha256', text + JSON.stringify(problems), 'buffer'),
    ledger.now(),
    text.slice(0, LONGEST_REJECTED),
    JSON.stringify(problems),
  );
  ledger.run(
    'DELETE FROM rejected WHERE id <= (SELECT id FROM rejected ORDER BY id DESC LIMIT 1 OFFSET ?)',
    MOST_REJECTED,
  );
}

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
function isOfDeletedSession(ledger: Ledger, text: string): boolean {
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

export function countRejected(ledger: Ledger): number {
  return ledger.number('SELECT count(*) FROM rejected');
}

/** Newest first. */
export function listRejected(ledger: Ledger): Rejected[] {
  return ledger
    .all<{ time: number; text: string; problems: string }>(
      'SELECT time, text, problems FROM rejected ORDER BY id DESC',
    )
    .map((row) => ({
      time: formatTime(row.time),
      text: row.text,
      problems: JSON.parse(row.problems) as Rejected['problems'],
    }));
}

export function clearRejected(ledger: Ledger): void {
  ledger.run('DELETE FROM rejected');
}
