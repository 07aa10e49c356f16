import { DAY_MS, HOUR_MS } from '../model/time';
import { counted } from './quantities';

const AGE_UNITS = [
  { letter: 'y', word: 'year', length: 365 * DAY_MS },
  { letter: 'w', word: 'week', length: 7 * DAY_MS },
  { letter: 'd', word: 'day', length: DAY_MS },
  { letter: 'h', word: 'hour', length: HOUR_MS },
  { letter: 'm', word: 'minute', length: HOUR_MS / 60 },
];

/** How long ago, as in `5m` and `5 minutes ago`. */
export function ageOf(time: string, now: Date): { short: string; spoken: string } {
  const age = now.getTime() - Date.parse(time);
  const unit = AGE_UNITS.find(({ length }) => age >= length);
  if (!unit) return { short: 'now', spoken: 'just now' };
  const count = Math.floor(age / unit.length);
  return { short: `${count}${unit.letter}`, spoken: `${counted(count, unit.word)} ago` };
}
