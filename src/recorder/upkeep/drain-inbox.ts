import { basename } from 'node:path';
import type { StoreContext } from '../../ledger/database/store-context';
import { type Incoming, recordBatch } from '../../ledger/record/record-batch';
import { keepRejected } from '../../ledger/record/rejected';
import { messageOf } from '../../model/refusal';
import { invalid } from '../../protocol/check-message';
import { readMessages, type StreamMessage } from '../../protocol/read-stream';
import { type Delivery, noteDeliveries, RECEIVED } from '../../store/deliveries';
import { type Entry, listEntries, readEntry, removeEntry } from '../../store/inbox';
import { readRejections } from '../../store/inbox-rejections';
import type { Settings } from '../../store/settings';
import { describeTrouble } from '../../store/trouble';

/** A transaction this size keeps other processes waiting for well under a second. */
const BATCH_BYTES = 4 * 1024 * 1024;

const WHERE_REJECTED = 'To see why, run "agent-lineage doctor", or Show Rejected Events in the editor.';

/**
 * Told how many entries are done, before each transaction. It is never called during one, because a terminal that
 * holds up its output would then hold the ledger's lock.
 */
export type DrainProgress = (done: number, total: number) => void;

/**
 * Moves the inbox into the ledger and returns what went wrong on the way. An entry is removed only after its
 * transaction has committed. Two processes may record the same entry, and the second then changes nothing.
 */
export async function drainInbox(
  context: StoreContext,
  settings: Settings,
  onProgress?: DrainProgress,
  warnings: string[] = [],
): Promise<string[]> {
  let entries: Entry[] = [];
  let batch: Incoming[] = [];
  let size = 0;
  let done = 0;
  const waiting = listEntries(context.store);

  const commit = (): void => {
    if (entries.length === 0) return;
    onProgress?.(done, waiting.length);
    const results = recordBatch(context, batch, settings, ({ message }, result) => {
      if (result.kind === 'invalid')
        keepRejected(
          context.ledger,
          { text: message.text, problems: result.problems },
          settings.secretPatterns,
        );
    });
    // The problems quote the event, so they are kept only in the ledger, where deleting its session erases them.
    const rejected = results.filter((result) => result.kind === 'invalid').length;
    if (rejected > 0)
      warnings.push(
        `${rejected} live ${rejected === 1 ? 'event was' : 'events were'} rejected. ${WHERE_REJECTED}`,
      );
    entries.forEach(removeEntry);
    try {
      noteDeliveries(context.store, batch.flatMap(deliveryOf));
    } catch (error) {
      // Only a warning: the events are recorded, and on a full disk draining the rest is what makes room.
      warnings.push(`The time of the last event could not be noted: ${describeTrouble(error)}`);
    }
    done += entries.length;
    [entries, batch, size] = [[], [], 0];
  };

  for (const entry of waiting) {
    let bytes: Buffer | undefined;
    try {
      bytes = readEntry(entry);
    } catch (error) {
      warnings.push(`${entry.path} cannot be read and stays where it is: ${messageOf(error)}`);
    }
    if (!bytes) {
      done += 1;
      continue;
    }
    const provenance = entry.channel === 'hook' ? 'hook' : 'producer';
    for (const message of await messagesIn(entry, bytes)) batch.push({ message, provenance });
    entries.push(entry);
    size += bytes.length;
    if (size >= BATCH_BYTES) commit();
  }
  commit();
  return warnings;
}

/** Entries are never written empty, so an entry without messages is damaged, and is reported as an invalid message. */
async function messagesIn({ channel, path }: Entry, bytes: Buffer): Promise<StreamMessage[]> {
  let messages: StreamMessage[] = [];
  if (channel === 'rejected') messages = readRejections(bytes);
  else for await (const read of readMessages([bytes], { linesOnly: true })) messages = messages.concat(read);
  if (messages.length > 0) return messages;
  const message = `the inbox entry ${basename(path)} is damaged, and what it held is lost`;
  return [{ line: 1, text: '', verdict: invalid('parse', [{ pointer: '', rule: 'not-recorded', message }]) }];
}

function deliveryOf({ message: { verdict }, provenance }: Incoming): Delivery[] {
  if (verdict.kind !== 'event') return [];
  return [{ sender: provenance === 'hook' ? verdict.event.source : RECEIVED, time: verdict.event.time }];
}
