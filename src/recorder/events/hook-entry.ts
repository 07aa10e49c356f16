/** Our own events into the inbox and out of it. While they wait, their files' contents are kept apart, compressed. */
import type { CapturedSide, FileMode } from '../../model/file-state';
import type { AhpEvent } from '../../protocol/events';
import { CAPTURE_EXTENSION, captureOf } from '../../protocol/extensions';
import { deliver, type Entry } from '../../store/inbox';
import type { Store } from '../../store/paths';
import { decompress, type Parcel } from '../../store/waiting/frames';
import { mergeEntriesIfDue } from '../../store/waiting/merge-entries';
import {
  type ContentPlace,
  type ContentReader,
  contentReader,
  ParcelContents,
} from '../../store/waiting/parcel-contents';
import { sha256Of } from '../../store/waiting/shared-contents';
import { inboxLoad } from '../../store/waiting/tally';
import { toMessage } from './envelope';

/** A side as it is in a waiting entry. The validator never sees one. */
type WaitingSide = CapturedSide | { kind: 'waiting'; place: ContentPlace; mode?: FileMode };

/** Delivers the events as one entry. If the inbox is full, their changes go without contents. */
export function deliverEvents(store: Store, events: readonly AhpEvent[]): void {
  if (events.length === 0) return;
  const contents = new ParcelContents();
  let isFull: boolean | undefined;
  const putAway = (side: WaitingSide): WaitingSide => {
    if (side.kind !== 'bytes') return side;
    const { base64, mode } = side;
    isFull ??= inboxLoad(store).isFull;
    if (!isFull) return { kind: 'waiting', place: contents.put(base64), mode };
    // With a fingerprint, the ledger can still tell when two calls saw the same change.
    const fingerprint = sha256Of(Buffer.from(base64, 'base64'));
    return { kind: 'unknown', reason: 'inbox-full', mode, fingerprint };
  };
  const lines = events.map((event) => toMessage(withSides(event, putAway)));
  if (deliver(store, 'hook', lines, contents)) mergeEntriesIfDue(store);
}

/** The parcel's messages, with their contents back in place. Undefined if its lines are damaged. */
export function restoreMessages(entry: Entry, { lines, blocks }: Parcel): string[] | undefined {
  const read = contentReader(entry.path, blocks);
  return decompress(lines)
    ?.toString()
    .split('\n')
    .map((line) => withContents(line, read));
}

function withContents(line: string, read: ContentReader): string {
  if (!line.includes('"kind":"waiting"')) return line;
  const message = JSON.parse(line) as { params: { event: AhpEvent } };
  message.params.event = withSides(message.params.event, (side) => {
    if (side.kind !== 'waiting') return side;
    const { place, mode } = side;
    const base64 = read(place)?.toString('base64');
    return base64 === undefined
      ? { kind: 'unknown', reason: 'damaged', mode }
      : { kind: 'bytes', base64, mode };
  });
  return JSON.stringify(message);
}

/** Whether the event is a change whose contents a full inbox refused. */
export function wasRefused(event: AhpEvent): boolean {
  const change = captureOf(event)?.change;
  return [change?.before, change?.after].some(
    (side) => side?.kind === 'unknown' && side.reason === 'inbox-full',
  );
}

function withSides(event: AhpEvent, replace: (side: WaitingSide) => WaitingSide): AhpEvent {
  const capture = captureOf(event);
  if (!capture?.change) return event;
  const { before, after } = capture.change;
  const change = { ...capture.change, before: replace(before), after: replace(after) };
  return { ...event, extensions: { ...event.extensions, [CAPTURE_EXTENSION]: { ...capture, change } } };
}
