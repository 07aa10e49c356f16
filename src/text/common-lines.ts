/** Which lines two texts have in common, in time that grows with their length and not with its square. */
import { diffArrays } from 'diff';

/** A position in the old text, and one in the new. */
export type Pair = [old: number, now: number];

/** `id` is the same for equal lines. */
interface Line {
  at: number;
  id: number;
}

/** Finding the shortest diff takes time quadratic in its length. Past this many edits we accept a longer diff. */
const LONGEST_EXACT_DIFF = 400;
/** How many consecutive lines make an anchor. Longer anchors are less often ambiguous, so they are tried first. */
const ANCHOR_LENGTHS = [16, 4, 1];
const WINDOW_LINES = 120;

/** The positions of the lines that both texts have, in ascending order. */
export function commonLines(before: readonly string[], after: readonly string[]): Pair[] {
  const ids = new Map<string, number>();
  const numbered = (text: string, at: number): Line => {
    const id = ids.get(text) ?? ids.size;
    ids.set(text, id);
    return { at, id };
  };
  const pairs: Pair[] = [];
  appendCommonLines(before.map(numbered), after.map(numbered), ANCHOR_LENGTHS, pairs);
  return pairs;
}

/** Appends to `pairs`. It tries an exact diff, then splitting the texts at anchors, and then a diff by windows. */
function appendCommonLines(allOld: Line[], allNew: Line[], anchorLengths: number[], pairs: Pair[]): void {
  if (allOld.length === 0 || allNew.length === 0) return;
  const [old, now] = [linesAlsoIn(allOld, allNew), linesAlsoIn(allNew, allOld)];
  const keep = ([a, b]: Pair): void => void pairs.push([old[a]?.at ?? 0, now[b]?.at ?? 0]);
  const shortest = exactPairs(old, now);
  if (shortest) {
    shortest.forEach(keep);
    return;
  }
  for (const [index, length] of anchorLengths.entries()) {
    const anchors = anchorsOf(old, now, length);
    if (anchors.length === 0) continue;
    const shorter = anchorLengths.slice(index + 1);
    let [from, newFrom] = [0, 0];
    for (const [a, b] of anchors) {
      appendCommonLines(old.slice(from, a), now.slice(newFrom, b), shorter, pairs);
      keep([a, b]);
      [from, newFrom] = [a + 1, b + 1];
    }
    appendCommonLines(old.slice(from), now.slice(newFrom), shorter, pairs);
    return;
  }
  windowedPairs(old, now).forEach(keep);
}

const idsOf = (lines: Line[]): number[] => lines.map(({ id }) => id);

function linesAlsoIn(lines: Line[], others: Line[]): Line[] {
  const theirs = new Set(idsOf(others));
  return lines.filter(({ id }) => theirs.has(id));
}

function exactPairs(old: Line[], now: Line[]): Pair[] | undefined {
  if (Math.abs(old.length - now.length) > LONGEST_EXACT_DIFF) return undefined;
  const changes = diffArrays(idsOf(old), idsOf(now), { maxEditLength: LONGEST_EXACT_DIFF });
  if (!changes) return undefined;
  const pairs: Pair[] = [];
  let [a, b] = [0, 0];
  for (const { added, removed, count } of changes) {
    if (added) b += count;
    else if (removed) a += count;
    else for (let left = count; left > 0; left--) pairs.push([a++, b++]);
  }
  return pairs;
}

/**
 * Anchors are sequences of `length` lines that occur exactly once in each text. Returns the longest chain of them that
 * is in the same order in both, as in patience diff.
 */
function anchorsOf(before: Line[], after: Line[], length: number): Pair[] {
  const inAfter = uniquePositions(after, length);
  interface Anchor {
    old: number;
    now: number;
    previous: Anchor | undefined;
  }
  const tails: Anchor[] = [];
  for (const [sequence, old] of uniquePositions(before, length)) {
    const now = inAfter.get(sequence) ?? -1;
    if (old < 0 || now < 0) continue;
    let low = 0;
    for (let high = tails.length; low < high;) {
      const middle = (low + high) >> 1;
      if ((tails[middle]?.now ?? 0) < now) low = middle + 1;
      else high = middle;
    }
    tails[low] = { old, now, previous: tails[low - 1] };
  }
  const chain: Pair[] = [];
  for (let anchor = tails.at(-1); anchor; anchor = anchor.previous) chain.push([anchor.old, anchor.now]);
  return chain.reverse();
}

/** Where each sequence of `length` lines begins, or -1 for a sequence that occurs more than once. */
function uniquePositions(lines: Line[], length: number): Map<string, number> {
  const ids = idsOf(lines);
  const positions = new Map<string, number>();
  for (let at = 0; at + length <= ids.length; at++) {
    const sequence = ids.slice(at, at + length).join();
    positions.set(sequence, positions.has(sequence) ? -1 : at);
  }
  return positions;
}

/** For texts without anchors: diffs one window of lines at a time, and keeps the matches in its first half. */
function windowedPairs(old: Line[], now: Line[]): Pair[] {
  const pairs: Pair[] = [];
  for (let [a, b] = [0, 0]; a < old.length && b < now.length;) {
    const found = exactPairs(old.slice(a, a + WINDOW_LINES), now.slice(b, b + WINDOW_LINES)) ?? [];
    const trusted = found.filter((pair, index) => index === 0 || Math.max(...pair) < WINDOW_LINES / 2);
    for (const [x, y] of trusted) pairs.push([a + x, b + y]);
    const [x, y] = trusted.at(-1) ?? [WINDOW_LINES / 2, WINDOW_LINES / 2];
    [a, b] = [a + x + 1, b + y + 1];
  }
  return pairs;
}
