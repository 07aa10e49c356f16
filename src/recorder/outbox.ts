import type { AhpEvent } from '../protocol/events';
import { finishClosing } from '../store/open-calls';
import type { Store } from '../store/paths';
import { deliverEvents } from './events/hook-entry';

/** The events of one hook run, and the keys of the calls that they close. */
export interface Outbox {
  events: AhpEvent[];
  closedCalls: string[];
}

/** The calls' records are removed only after their events are in the inbox, so a crash in between loses no call. */
export function send(
  store: Store,
  { events, closedCalls }: Outbox,
  onDelivered?: (closedCalls: string[]) => void,
): void {
  deliverEvents(store, events);
  onDelivered?.(closedCalls);
  for (const key of closedCalls) finishClosing(store, key);
}
