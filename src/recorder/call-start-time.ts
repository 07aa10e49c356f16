/** Files are dated by the wall clock, which may step during a call, and not by the store's clock. */
import type { Moment } from '../model/watch';
import { uptimeMs } from '../store/clock';

/** Some systems count their uptime in whole seconds. */
const UPTIME_TICK_MS = 1100;

export const thisMoment = (): Moment => ({ wall: Date.now(), uptime: uptimeMs() });

/** The earliest time that a file written between the two moments can have. */
export function earliestFileTime(start: Moment, end: Moment): number {
  const steppedBack = end.uptime - start.uptime - (end.wall - start.wall);
  return steppedBack > UPTIME_TICK_MS ? start.wall - steppedBack : Math.min(start.wall, end.wall);
}
