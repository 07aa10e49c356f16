/** A session owns a line whose ending it converted. Taking that change out gives the line its ending back, and keeps it. */
import { areSameEnds, endsAt } from './line-ends';
import { type ChangedLine, type OwnedDiff, pieceOfLine } from './owned-diff';
import { beforeEndingChanged, type Line, slotsOf } from './strands';

export const asAddition = (line: Line): ChangedLine => ({
  kind: 'added',
  text: line.slot.text,
  line,
  piece: pieceOfLine(line),
});

/** Whether the change is that of a line's ending, and not the writing of the line. */
export const isConversion = ({ kind, line, piece }: ChangedLine): boolean =>
  kind === 'added' && line.formerEnds !== undefined && piece?.edit === line.owner;

/** The line as the first of the conversions that are undone left it, and its bytes before that. Undefined if there are none. */
export function beforeConversions(
  last: Line,
  isUndone: (change: ChangedLine) => boolean,
  isLf: boolean,
): Pick<ChangedLine, 'line' | 'text'> | undefined {
  let found: ReturnType<typeof beforeConversions>;
  for (
    let line: Line | undefined = last;
    line?.formerEnds && isUndone(asAddition(line));
    line = line.earlier
  ) {
    const { mark, ending } = line.formerEnds;
    found = { line, text: mark + line.slot.text + (isLf && ending ? '\n' : ending) };
  }
  return found;
}

/**
 * The diff with a removed line before each converted one that its older side lacks. `isUndone` tells the changes that go
 * with the chosen ones: a line that one of them wrote does not come back.
 */
export function withConvertedLines(
  diff: OwnedDiff,
  isUndone: (change: ChangedLine) => boolean,
  isLf: boolean,
): OwnedDiff {
  if (!diff.hunks.some(({ lines }) => lines.some(isConversion))) return diff;
  const committed = slotsOf(diff.from.version);
  const positions = new Map(diff.to.version.lines.map((line, at) => [line, at]));
  const expand = (change: ChangedLine): ChangedLine[] => {
    const { line } = change;
    if (!isConversion(change) || committed.has(line.slot) || isUndone(asAddition(beforeEndingChanged(line))))
      return [change];
    const found = beforeConversions(line, isUndone, isLf);
    const [former, now] = [found?.line.formerEnds, endsAt(diff.to.text, positions.get(line) ?? -1)];
    // Conversions that cancel out leave nothing to undo.
    if (found?.text === change.text || (former && areSameEnds(former, now)))
      return [{ ...change, piece: undefined }];
    return found ? [{ ...change, ...found, kind: 'removed' }, change] : [change];
  };
  return { ...diff, hunks: diff.hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.flatMap(expand) })) };
}
