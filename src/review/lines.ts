/** Line diffs on raw bytes. Each byte is one character here, so every encoding and line ending comes through whole. */
import { diffArrays } from 'diff';

/** The lines `[start, end)` of the old text become `[newStart, newEnd)` of the new one. */
export interface Hunk {
  start: number;
  end: number;
  newStart: number;
  newEnd: number;
}

/** The shortest diff costs the square of its length. Past this, we settle for a correct but longer one. */
const LONGEST_EXACT_DIFF = 1000;

/** As git decides it. */
export const isBinary = (bytes: Buffer): boolean => bytes.subarray(0, 8000).includes(0);

/** Each line keeps its ending. */
export const linesOf = (bytes: Buffer): string[] => bytes.toString('latin1').match(/[^\n]*\n|[^\n]+/g) ?? [];

export const bytesOf = (lines: readonly string[]): Buffer => Buffer.from(lines.join(''), 'latin1');

export function hunksBetween(before: string[], after: string[]): Hunk[] {
  const whole = { start: 0, end: before.length, newStart: 0, newEnd: after.length };
  return (
    shortestHunks(before, after, whole) ??
    stretchesBetweenAnchors(before, after).flatMap((part) => shortestHunks(before, after, part) ?? part)
  );
}

function shortestHunks(before: string[], after: string[], within: Hunk): Hunk[] | undefined {
  let { start, newStart } = within;
  if (start === within.end && newStart === within.newEnd) return [];
  if (start === within.end || newStart === within.newEnd) return [within];
  const parts = diffArrays(before.slice(start, within.end), after.slice(newStart, within.newEnd), {
    maxEditLength: LONGEST_EXACT_DIFF,
  });
  if (!parts) return undefined;
  const hunks: Hunk[] = [];
  let open: Hunk | undefined;
  for (const { added, removed, count } of parts) {
    if (!added && !removed) open = undefined;
    else if (!open) hunks.push((open = { start, end: start, newStart, newEnd: newStart }));
    if (!added) start += count;
    if (!removed) newStart += count;
    if (open) Object.assign(open, { end: start, newEnd: newStart });
  }
  return hunks;
}

/** Splits at the longest run of lines that stand once in each text and in the same order, as patience diff does. */
function stretchesBetweenAnchors(before: string[], after: string[]): Hunk[] {
  const inAfter = uniquePositions(after);
  interface Anchor {
    old: number;
    now: number;
    previous: Anchor | undefined;
  }
  const tails: Anchor[] = [];
  for (const [line, old] of uniquePositions(before)) {
    const now = inAfter.get(line) ?? -1;
    if (old < 0 || now < 0) continue;
    let low = 0;
    for (let high = tails.length; low < high;) {
      const middle = (low + high) >> 1;
      if ((tails[middle]?.now ?? 0) < now) low = middle + 1;
      else high = middle;
    }
    tails[low] = { old, now, previous: tails[low - 1] };
  }
  const stretches: Hunk[] = [];
  let [end, newEnd] = [before.length, after.length];
  for (let anchor = tails.at(-1); anchor; anchor = anchor.previous) {
    stretches.push({ start: anchor.old + 1, end, newStart: anchor.now + 1, newEnd });
    [end, newEnd] = [anchor.old, anchor.now];
  }
  stretches.push({ start: 0, end, newStart: 0, newEnd });
  return stretches.reverse();
}

/** Each line's position, or -1 for one that repeats. */
function uniquePositions(lines: string[]): Map<string, number> {
  const positions = new Map<string, number>();
  lines.forEach((line, index) => positions.set(line, positions.has(line) ? -1 : index));
  return positions;
}
