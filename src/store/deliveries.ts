/** When each agent last delivered a live event. It is kept beside the ledger, so that it can be read without one. */
import { readNote, writeNote } from './notes';
import type { Store } from './paths';

/** The sender for every event that came through an AHP receiver. For our hook's events it is the event's source. */
export const RECEIVED = 'ahp';

export interface Delivery {
  sender: string;
  /** RFC 3339. */
  time: string;
}

const NOTE = 'deliveries';

export function lastDeliveries(store: Store): Map<string, string> {
  return new Map(Object.entries((readNote(store, NOTE) ?? {}) as Record<string, string>));
}

/** `deliveries` must be oldest first, because each sender keeps its last one. */
export function noteDeliveries(store: Store, deliveries: readonly Delivery[]): void {
  const last = lastDeliveries(store);
  for (const { sender, time } of deliveries) last.set(sender, time);
  writeNote(store, NOTE, Object.fromEntries(last));
}
