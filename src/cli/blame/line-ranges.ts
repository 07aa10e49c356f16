/** `-L`, with the numbers that `git blame` takes. */
import { InvalidArgumentError } from 'commander';
import { Refusal } from '../../model/refusal';
import { counted } from '../../text/quantities';

/** Lines count from 1, and both ends belong to the range. */
export interface LineRange {
  first: number;
  last: number;
}

export function parseLineRange(text: string): LineRange {
  const [range, start, sign, end] = /^(\d+)?(?:,(?:([+-])?(\d+))?)?$/.exec(text) ?? [];
  if (!range || (sign && start === undefined))
    throw new InvalidArgumentError(
      'Give line numbers, as in 10,20 or 10,+5, or 10 for the rest of the file.',
    );
  const [from, number] = [Number(start ?? 1), Number(end ?? Infinity)];
  if (sign && number === 0) throw new InvalidArgumentError('A range holds at least one line.');
  if (from === 0 || number === 0) throw new InvalidArgumentError('Lines count from 1.');
  const to = sign === '+' ? from + number - 1 : sign === '-' ? Math.max(from - number + 1, 1) : number;
  return { first: Math.min(from, to), last: Math.max(from, to) };
}

/** Each line once, in the file's order. A range may end after the file does, but not begin there. */
export function linesWithin<Line>(
  lines: readonly Line[],
  ranges: readonly LineRange[],
  path: string,
): Line[] {
  const beyond = ranges.find(({ first }) => first > lines.length);
  if (beyond)
    throw new Refusal(
      `${path} has only ${counted(lines.length, 'line')}, so there is no line ${beyond.first}.`,
    );
  return lines.filter((_, index) => ranges.some(({ first, last }) => first <= index + 1 && index < last));
}
