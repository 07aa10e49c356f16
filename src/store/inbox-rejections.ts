/**
 * A refused message goes to the inbox as a note with its problems. Its text alone would not do: cut short, or decoded
 * from broken bytes, it may get another verdict.
 */
import { invalid } from '../protocol/check-message';
import { LONGEST_REJECTED, MOST_REJECTED } from '../protocol/limits';
import type { Finding } from '../protocol/problem';
import type { StreamMessage } from '../protocol/read-stream';
import { deliver, listEntries, removeEntry } from './inbox';
import type { Store } from './paths';

interface Note {
  text: string;
  problems: Finding[];
}

/** The ledger keeps only the newest, so the inbox holds no more entries of them than that. */
export function deliverRejections(store: Store, messages: readonly StreamMessage[]): void {
  const notes = messages.flatMap(({ text, verdict }): Note[] =>
    verdict.kind === 'invalid' ? [{ text: text.slice(0, LONGEST_REJECTED), problems: verdict.problems }] : [],
  );
  if (notes.length === 0) return;
  deliver(store, 'rejected', [JSON.stringify(notes.slice(-MOST_REJECTED))]);
  listEntries(store)
    .filter(({ channel }) => channel === 'rejected')
    .slice(0, -MOST_REJECTED)
    .forEach(removeEntry);
}

/** Nothing for a damaged entry, which a power cut can leave, as these are not flushed. */
export function readRejections(entry: Buffer): StreamMessage[] {
  try {
    const notes = JSON.parse(entry.toString()) as Note[];
    if (!notes.every(isWhole)) return [];
    return notes.map(({ text, problems }) => ({ line: 1, text, verdict: invalid('request', problems) }));
  } catch {
    return [];
  }
}

const isWhole = ({ text, problems }: Note): boolean =>
  [text, ...problems.flatMap(({ pointer, rule, message }) => [pointer, rule, message])].every(
    (member) => typeof member === 'string',
  );
