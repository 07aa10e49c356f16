/**
 * A line is lost if a session took it out before it was ever committed. No diff against `HEAD` has it, but taking the
 * session's change out of the file has to bring it back.
 */
import { type ChangedLine, type OwnedDiff, pieceOfRemoval } from './owned-diff';
import type { Line, Removal, Slot, Version } from './strands';

export interface LostLine {
  removal: Removal;
  /** With its ending. */
  text: string;
}

export const asChange = (removal: Removal): ChangedLine => ({
  kind: 'removed',
  text: removal.line.slot.text,
  line: removal.line,
  piece: pieceOfRemoval(removal),
});

export const standingRemovalOf = ({ slot }: Line): Removal | undefined =>
  slot.removals.findLast(({ putBackBy }) => !putBackBy);

/**
 * Returns a function that gives the first result of `find` among the lines that replaced a removal's, or that replaced
 * those in turn. With `null`, `find` ends the search behind that line.
 */
export function replacementSearch<Found>(
  find: (line: Line) => Found | undefined | null,
): (removal: Removal | undefined) => Found | undefined {
  const results = new Map<Line[], Found | undefined>();
  return function search(removal): Found | undefined {
    if (!removal || results.has(removal.replacement)) return removal && results.get(removal.replacement);
    results.set(removal.replacement, undefined);
    for (const line of removal.replacement) {
      const own = find(line);
      const found = own === undefined ? search(standingRemovalOf(line)) : own;
      if (found === undefined || found === null) continue;
      results.set(removal.replacement, found);
      return found;
    }
    return undefined;
  };
}

/** One line of the whole diff. An unchanged line has no `change`. */
interface Row {
  change?: ChangedLine;
  isLost?: boolean;
  /** Its position in the diff as it was, or for a lost line that of the row below it. */
  index: number;
}

/** The diff with each lost line as a removed one, between the lines that were its neighbours. */
export function withLostLines(diff: OwnedDiff, lost: readonly LostLine[]): OwnedDiff {
  if (lost.length === 0) return diff;
  const bySlot = new Map<Slot, Row>();
  const rows = rowsOf(diff, bySlot);
  const lostAbove = new Map<number, Row[]>();
  // A place is a number that sorts the rows. Each index has room for all the lost lines above its own row.
  const room = lost.length + 1;
  const placeOf = (row: Row): number =>
    row.index * room + (row.isLost ? (lostAbove.get(row.index)?.indexOf(row) ?? 0) : room - 1);
  const missing = lost.filter(({ removal }) => !bySlot.has(removal.line.slot));
  const firstReplacing = replacementSearch(({ slot }) => bySlot.get(slot));
  const placeOfNearest = ({ lines }: Version, at: number, direction: 1 | -1): number => {
    for (let line; (line = lines[(at += direction)]);) {
      const row = bySlot.get(line.slot);
      if (!row) continue;
      // A line whose ending changed has two rows, and nothing goes between them.
      const previous = direction === 1 && !row.isLost ? rows[row.index - 1] : undefined;
      return placeOf(previous?.change?.line.slot === line.slot ? previous : row);
    }
    return direction === 1 ? placeOf({ index: rows.length }) : -1;
  };

  for (const block of blocksOf(missing)) {
    const [{ removal }] = block;
    // Lines that left before this one are only in the version that first had it.
    const neighbours = (direction: 1 | -1): number[] => [
      placeOfNearest(removal.step.before, removal.at, direction),
      placeOfNearest(removal.line.step.after, removal.line.at, direction),
    ];
    const [above, below] = [neighbours(-1), neighbours(1)];
    const fits = (at: number): boolean => at > Math.max(...above) && at <= Math.min(...below);
    const replacing = firstReplacing(removal);
    // Where lines were moved, the two versions disagree, and the later one counts.
    const at = [replacing ? placeOf(replacing) : -1, Math.min(...below)].find(fits) ?? below[0] ?? 0;
    const index = Math.floor(at / room);
    const added = block.map(({ removal: each, text }): Row => {
      const row: Row = { change: { ...asChange(each), text }, isLost: true, index };
      bySlot.set(each.line.slot, row);
      return row;
    });
    const there = lostAbove.get(index) ?? [];
    lostAbove.set(index, there.slice(0, at % room).concat(added, there.slice(at % room)));
  }
  return {
    ...diff,
    hunks: hunksOf([...rows, undefined].flatMap((row, at) => (lostAbove.get(at) ?? []).concat(row ?? []))),
  };
}

/** The lines that came and went side by side. The oldest come first, because the later ones were written among them. */
function blocksOf(lost: readonly LostLine[]): [LostLine, ...LostLine[]][] {
  const blocks: [LostLine, ...LostLine[]][] = [];
  const follows = (a: Removal, b: Removal | undefined): boolean =>
    a.step === b?.step && a.at === b.at + 1 && a.line.step === b.line.step && a.line.at === b.line.at + 1;
  for (const each of lost) {
    const block = blocks.at(-1);
    if (block && follows(each.removal, block.at(-1)?.removal)) block.push(each);
    else blocks.push([each]);
  }
  return blocks.sort(([a], [b]) => a.removal.line.step.after.order - b.removal.line.step.after.order);
}

/** Also fills `bySlot`. */
function rowsOf({ from, to, hunks }: OwnedDiff, bySlot: Map<Slot, Row>): Row[] {
  const rows: Row[] = [];
  const add = (change: ChangedLine | undefined, lines: (Line | undefined)[]): void => {
    const row = { change, index: rows.length };
    rows.push(row);
    for (const line of lines) if (line) bySlot.set(line.slot, row);
  };
  let [old, now] = [0, 0];
  for (const hunk of [...hunks, { start: from.version.lines.length, end: 0, newEnd: 0, lines: [] }]) {
    while (old < hunk.start) add(undefined, [from.version.lines[old++], to.version.lines[now++]]);
    for (const change of hunk.lines) add(change, [change.line]);
    [old, now] = [hunk.end, hunk.newEnd];
  }
  return rows;
}

function hunksOf(rows: readonly Row[]): OwnedDiff['hunks'] {
  const hunks: OwnedDiff['hunks'] = [];
  let [old, now] = [0, 0];
  for (const [at, { change, isLost }] of rows.entries()) {
    if (change && !rows[at - 1]?.change)
      hunks.push({ start: old, end: old, newStart: now, newEnd: now, lines: [] });
    if (change?.kind !== 'added' && !isLost) old++;
    if (change?.kind !== 'removed') now++;
    const hunk = hunks.at(-1);
    if (!change || !hunk) continue;
    hunk.lines.push(change);
    [hunk.end, hunk.newEnd] = [old, now];
  }
  return hunks;
}
