/**
 * Brings the store's clock back after the wall clock was far ahead and has been put right. Waiting for the wall clock
 * to catch up would leave every new date wrong for as long, so what was dated ahead is dated back, in the same order.
 */
import type { StoreContext } from '../../ledger/database/store-context';
import { dateBack, eventsAround } from '../../ledger/record/dates';
import { HOUR_MS } from '../../model/time';
import { CLOCK_JUMP_MS, type ClockReading, giveUpLead, lastReading } from '../../store/clock';
import { listEntries } from '../../store/inbox';
import { listOpenCalls } from '../../store/open-calls';

/** A smaller lead is soon caught up. */
const TOLERATED_LEAD_MS = 2 * HOUR_MS;

export function correctDatesAhead(context: StoreContext): void {
  if (!planCorrection(context)) return;
  const { store, ledger } = context;
  const corrected = ledger.write(() => {
    // Planned again under the write lock, because another process may have got here first.
    const plan = planCorrection(context);
    if (plan) dateBack(ledger, plan.after, plan.clock.time, plan.clock.time - plan.clock.wall);
    return plan?.clock;
  });
  if (corrected) giveUpLead(store, corrected);
}

/** Everything dated later than `after` has to go back by the clock's lead. Undefined if nothing is to be done now. */
function planCorrection({ store, ledger }: StoreContext): { clock: ClockReading; after: number } | undefined {
  const clock = lastReading(store);
  if (clock?.behindSince === undefined) return undefined;
  const lead = clock.time - clock.wall;
  // Open calls and waiting events hold dates too.
  if (lead <= TOLERATED_LEAD_MS || listOpenCalls(store).length > 0 || listEntries(store).length > 0)
    return undefined;
  const { before, after } = eventsAround(ledger, clock.wall, clock.time);
  // A clock that jumped ahead and came back has left a gap in the record, into which the later dates fit.
  const fitsGap = after === null || (before !== null && after - lead > before);
  if (fitsGap) return { clock, after: clock.wall };
  // Otherwise it may be the wall clock that is wrong now. It is believed once it has stayed behind for long.
  return clock.wall - clock.behindSince > CLOCK_JUMP_MS ? { clock, after: -Infinity } : undefined;
}
