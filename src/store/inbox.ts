import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf } from '../model/refusal';
import { flushFolder, uniqueName, writeAtomically } from './atomic-file';
import { lastReading } from './clock';
import { namesIn } from './folder';
import { makePrivateFolder, type Store } from './paths';

/**
 * Who delivered an entry. Only `hook` is our own code reporting what it saw on disk. `rejected` holds a receiver's
 * notes on the messages that it refused.
 */
export type Channel = 'hook' | 'received' | 'rejected';

/** One file of JSON Lines, named `<time>-<unique>.<channel>.v<format>.jsonl`. */
export interface Entry {
  readonly path: string;
  readonly channel: Channel;
}

/**
 * The format that each channel is written in. Earlier ones are read too, and a later one waits for the version that
 * can read it. Raise it when entries gain something that a released version would reject.
 */
const FORMATS: Record<Channel, number> = { hook: 2, received: 1, rejected: 1 };

const ENTRY_NAME = /^\d+-[\w-]+\.(hook|received|rejected)\.v(\d+)\.jsonl$/;

let lastStamp = 0;

/** Microseconds that never repeat or go back within a process, so that names sort in order of delivery. */
function nextStamp(store: Store): string {
  lastStamp = Math.max(lastStamp + 1, Date.now() * 1000, (lastReading(store)?.time ?? 0) * 1000);
  return String(lastStamp).padStart(17, '0');
}

/** Once this returns, the lines are safe: an entry appears whole or not at all. */
export function deliver(store: Store, channel: Channel, lines: readonly string[]): Entry | undefined {
  if (lines.length === 0) return undefined;
  makePrivateFolder(store.inbox);
  const path = join(store.inbox, `${nextStamp(store)}-${uniqueName()}.${channel}.v${FORMATS[channel]}.jsonl`);
  // A receiver acknowledges what it delivers. The hook promises nothing, and the agent waits for it.
  writeAtomically(path, `${lines.join('\n')}\n`, { flush: channel === 'received' });
  if (channel === 'received') flushFolder(store.inbox);
  return { path, channel };
}

/** The waiting entries, oldest first. */
export function listEntries(store: Store): Entry[] {
  return namesIn(store.inbox)
    .sort()
    .flatMap((name) => {
      const match = ENTRY_NAME.exec(name);
      const channel = match?.[1] as Channel | undefined;
      return channel && Number(match?.[2]) <= FORMATS[channel]
        ? [{ path: join(store.inbox, name), channel }]
        : [];
    });
}

/** `undefined` when another process has taken the entry since it was listed. */
export function readEntry(entry: Entry): Buffer | undefined {
  try {
    return readFileSync(entry.path);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

export function removeEntry(entry: Entry): void {
  rmSync(entry.path, { force: true });
}
