/**
 * Passes rejected messages through the inbox, each with its problems. The text alone would not do: once it is cut
 * short, or decoded from broken bytes, validating it again may give another verdict.
 */
import { invalid } from '../protocol/check-message';
import { MOST_REJECTED } from '../protocol/limits';
import type { Finding } from '../protocol/problem';
import type { StreamMessage } from '../protocol/read-stream';
import { deliver, listEntries, removeEntry } from './inbox';
import type { Store } from './paths';

export interface Rejection {
  text: string;
  problems: Finding[];
}

/** The ledger keeps only the newest `MOST_REJECTED` messages, so the inbox keeps at most that many entries of them. */
export function deliverRejections(store: Store, rejections: readonly Rejection[]): void {
  if (rejections.length === 0) return;
  deliver(store, 'rejected', [JSON.stringify(rejections.slice(-MOST_REJECTED))]);
  listEntries(store)
    .filter(({ channel }) => channel === 'rejected')
    .slice(0, -MOST_REJECTED)
    .forEach(removeEntry);
}

/** Returns nothing for a damaged entry. These entries are not flushed, so a power cut can damage one. */
export function readRejections(entry: Buffer): StreamMessage[] {
  try {
    const rejections = JSON.parse(entry.toString()) as Rejection[];
    if (!rejections.every(isWellFormed)) return [];
    return rejections.map(({ text, problems }) => ({ line: 1, text, verdict: invalid('request', problems) }));
  } catch {
    return [];
  }
}

const isWellFormed = ({ text, problems }: Rejection): boolean =>
  [text, ...problems.flatMap(({ pointer, rule, message }) => [pointer, rule, message])].every(
    (member) => typeof member === 'string',
  );
