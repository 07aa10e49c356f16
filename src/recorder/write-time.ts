import { writeTimeOf } from '../capture/read-file';
import { TICK_MS } from '../model/time';

/**
 * When a file was last written, by the clock that gave `now`, which may be ahead of the wall clock. Undefined unless
 * that lies between `since` and `now`: any other time comes from another clock, such as a file server's.
 */
export function timeOfWrite(path: string, since: string, now: Date): Date | undefined {
  const age = Date.now() - Date.parse(writeTimeOf(path) ?? '');
  const time = now.getTime() - age;
  const earliest = Date.parse(since);
  return age > 0 && time > earliest - TICK_MS ? new Date(Math.max(time, earliest)) : undefined;
}
