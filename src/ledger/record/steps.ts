/** Cuts what a shell call saw into smaller steps, at the moments when overlapping calls read the same file. */
import { isIdentifiable, sameSide, type StoredSides } from '../contents/stored-sides';
import { overlap, type Piece, type Span } from './sightings';

export interface Step extends Piece {
  /** From the last reading of `before` to the first of `after`. The write lies in here. */
  window: Span;
  /** Other calls saw states in between, but in no order that can be trusted. */
  isTangled: boolean;
}

interface Reading {
  state: Piece['before'];
  time: number;
}

export const isSameChange = (a: StoredSides, b: StoredSides): boolean =>
  sameSide(a.before, b.before) && sameSide(a.after, b.after);

/** Two overlapping calls made separate changes if one began and ended first, on the bytes the other began with. */
export function mayBeOneWrite(a: Piece, b: Piece): boolean {
  const precedes = (first: Piece, second: Piece): boolean =>
    first.since < second.since && first.time < second.time && sameSide(first.after, second.before);
  return overlap(a, b) && !precedes(a, b) && !precedes(b, a);
}

/** `others` are what other calls saw of the path. Calls that saw the same write get a step with the same sides. */
export function stepsOf(piece: Piece, others: readonly Piece[]): Step[] {
  const { before, after, since, time } = piece;
  const cutters = others.filter((other) => mayBeOneWrite(piece, other));
  const between = cutters
    .flatMap((other) => [
      { state: other.before, time: other.since },
      { state: other.after, time: other.time },
    ])
    .filter((reading) => since < reading.time && reading.time < time)
    .sort((a, b) => a.time - b.time);
  const readings: Reading[] = [{ state: before, time: since }, ...between, { state: after, time }];
  const steps = readings.flatMap((reading, index): Step[] => {
    const earlier = readings[index - 1];
    if (!earlier || sameSide(earlier.state, reading.state)) return [];
    const window = { since: earlier.time, time: reading.time };
    return [{ before: earlier.state, after: reading.state, ...window, window, isTangled: false }];
  });
  const [first, last] = [steps[0], steps.at(-1)];
  if (!first || !last || !readings.every(({ state }) => isIdentifiable(state)) || !isInOrder(steps, cutters))
    return [{ before, after, since, time, window: { since, time }, isTangled: between.length > 0 }];
  first.since = since;
  last.time = time;
  return steps;
}

/**
 * A hook reads a file a little after `since` and a little before `time`, so close readings may be out of order. The
 * file then seems to return to an earlier state. That is believed only if some call saw each step of the round.
 */
function isInOrder(steps: Step[], cutters: Piece[]): boolean {
  return steps.every((step, index) => {
    if (step.window.since === step.window.time) return false;
    const start = steps.findIndex(({ before }) => sameSide(before, step.after));
    const round = start < 0 ? [] : steps.slice(start, index + 1);
    return round.every((each) => cutters.some((cutter) => isSameChange(cutter, each)));
  });
}
