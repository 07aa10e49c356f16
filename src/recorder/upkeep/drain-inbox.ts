import { basename } from 'node:path';
import type { StoreContext } from '../../ledger/database/store-context';
import { type Incoming, recordBatch } from '../../ledger/record/record-batch';
import { keepRejected } from '../../ledger/record/rejected';
import { messageOf } from '../../model/refusal';
import { checkMessage, invalid } from '../../protocol/check-message';
import { readMessages, type StreamMessage } from '../../protocol/read-stream';
import { type Delivery, noteDeliveries, RECEIVED } from '../../store/deliveries';
import { type Entry, listEntries, readEntry, removeEntry, stampOf, tidyInbox } from '../../store/inbox';
import { readRejections } from '../../store/inbox-rejections';
import type { Store } from '../../store/paths';
import type { Settings } from '../../store/settings';
import { describeTrouble } from '../../store/trouble';
import { decodeParcels } from '../../store/waiting/frames';
import { counted } from '../../text/quantities';
import { restoreMessages, wasRefused } from '../events/hook-entry';

/** A transaction this size keeps other processes waiting for well under a second. */
const BATCH_BYTES = 4 * 1024 * 1024;

const WHERE_REJECTED = 'To see why, run "agent-lineage doctor", or Show Rejected Events in the editor.';

const WHY_REFUSED =
  'were not kept, because what was waiting to be recorded had reached the keepContentsBytes setting. ' +
  'Raise it, or open the editor or run "agent-lineage sessions" more often.';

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
  let refused = 0;
  let hasRemovedEntries = false;
  const waiting = listEntries(context.store);

  const commit = (): void => {
    if (entries.length === 0 && batch.length === 0) return;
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
    refused += batch.filter(lacksRefusedContents).length;
    entries.forEach(removeEntry);
    hasRemovedEntries ||= entries.length > 0;
    try {
      noteDeliveries(context.store, batch.flatMap(deliveryOf));
    } catch (error) {
      // Only a warning: the events are recorded, and on a full disk draining the rest is what makes room.
      warnings.push(`The time of the last event could not be noted: ${describeTrouble(error)}`);
    }
    done = Math.min(done + entries.length, waiting.length);
    [entries, batch, size] = [[], [], 0];
  };

  const cannotRead = (entry: Entry, error: unknown): void =>
    void warnings.push(`${entry.path} cannot be read and stays where it is: ${messageOf(error)}`);

  for (const [entry, bytes] of readInOrder(context.store, waiting, cannotRead)) {
    const provenance = entry.channel === 'hook' ? 'hook' : 'producer';
    let isRead = true;
    for (const readPart of partsOf(entry, bytes)) {
      if (size >= BATCH_BYTES) commit();
      try {
        for (const message of await readPart()) {
          batch.push({ message, provenance });
          size += message.text.length;
        }
      } catch (error) {
        cannotRead(entry, error);
        isRead = false;
      }
    }
    if (isRead) entries.push(entry);
  }
  commit();
  tidyInbox(context.store, hasRemovedEntries);
  if (refused > 0) warnings.push(`The contents of ${counted(refused, 'change')} ${WHY_REFUSED}`);
  return warnings;
}

/**
 * An entry that is gone was drained by another process, or merged by a hook into one that is not on the list. So the
 * inbox is then listed again, up to the newest entry of the first list.
 */
function* readInOrder(
  store: Store,
  waiting: Entry[],
  cannotRead: (entry: Entry, error: unknown) => void,
): Generator<[Entry, Buffer]> {
  const newest = waiting.map(stampOf).at(-1) ?? '';
  const tried = new Set<string>();
  let left = waiting.toReversed();
  for (let entry = left.pop(); entry; entry = left.pop()) {
    tried.add(entry.path);
    try {
      const bytes = readEntry(entry);
      if (bytes) yield [entry, bytes];
      else
        left = listEntries(store)
          .filter((each) => !tried.has(each.path) && stampOf(each) <= newest)
          .reverse();
    } catch (error) {
      cannotRead(entry, error);
    }
  }
}

/**
 * A part is what was delivered at once, and is recorded in one transaction. Each is read only when its turn has come,
 * because its contents may be a thousand times the size of the entry.
 */
function partsOf(entry: Entry, bytes: Buffer): (() => StreamMessage[] | Promise<StreamMessage[]>)[] {
  if (!entry.isCompressed) return [() => plainMessagesIn(entry, bytes)];
  const { parcels, isWhole } = decodeParcels(bytes);
  const parts = parcels.map(
    (parcel) => () =>
      restoreMessages(entry, parcel)?.map((text) => ({ line: 1, text, verdict: checkMessage(text) })) ??
      damageOf(entry),
  );
  return isWhole ? parts : [...parts, () => damageOf(entry)];
}

/** Entries are never written empty, so an entry without messages is damaged. */
async function plainMessagesIn(entry: Entry, bytes: Buffer): Promise<StreamMessage[]> {
  let messages: StreamMessage[] = [];
  if (entry.channel === 'rejected') messages = readRejections(bytes);
  else for await (const read of readMessages([bytes], { linesOnly: true })) messages = messages.concat(read);
  return messages.length > 0 ? messages : damageOf(entry);
}

/** Damage is reported as an invalid message. */
function damageOf({ path }: Entry): StreamMessage[] {
  const message = `the inbox entry ${basename(path)} is damaged, and what it held is lost`;
  return [{ line: 1, text: '', verdict: invalid('parse', [{ pointer: '', rule: 'not-recorded', message }]) }];
}

const lacksRefusedContents = ({ message: { verdict }, provenance }: Incoming): boolean =>
  provenance === 'hook' && verdict.kind === 'event' && wasRefused(verdict.event);

function deliveryOf({ message: { verdict }, provenance }: Incoming): Delivery[] {
  if (verdict.kind !== 'event') return [];
  return [{ sender: provenance === 'hook' ? verdict.event.source : RECEIVED, time: verdict.event.time }];
}
