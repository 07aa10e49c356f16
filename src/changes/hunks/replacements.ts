/** The bytes that undoing a hunk puts in its place. */
import { bytesOrEmpty } from '../../model/file-state';
import { edgesOf, endingOf, withEndings } from '../../text/edges';
import { bytesOf, linesOf, withCrlf, withLf } from '../../text/lines';
import type { LineReplacement } from '../../text/replace-lines';
import { hasEnding, type TakingOut } from '../fate/taking-out';
import { isTextLine } from '../lines/file-text';
import type { ChangedLine } from '../lines/owned-diff';
import { markRemover } from '../lines/partial-file';

/** Changes that touch, with the lines of the file that they fill. */
export interface Run {
  start: number;
  end: number;
  changes: ChangedLine[];
}

/** `contents` are those of the working file. */
export function replacementMaker(
  taking: TakingOut,
  runs: readonly Run[],
  contents: Uint8Array,
): (run: Run) => LineReplacement {
  const { from, to } = taking.diff;
  const lines = to.text.lines.filter(isTextLine);
  const unmark = markRemover([from.text, to.text, ...taking.texts]);
  const isConvertedByGit = contents.length > bytesOrEmpty(to.text.state).length;
  const convert = isConvertedByGit ? withCrlf : conversionSince(taking, lines, runs);

  return ({ start, end, changes }) => {
    const converted = new Set(changes.flatMap(({ kind, line }) => (kind === 'added' ? line.slot : [])));
    const found = changes.flatMap((change) => {
      if (change.kind === 'added' || !taking.takesBack(change)) return [];
      const { text, line } = change;
      if (endingOf(text) || !converted.has(line.slot)) return unmark(text);
      // A last line was converted along with the line above it, and may no longer be the last.
      return unmark(text) + (line.formerEnds?.endingAbove ?? endingOf(from.text.lines.at(-2) ?? ''));
    });
    const before = bytesOf(withEndings(found, lines.slice(Math.max(start - 1, 0)).find(endingOf)));
    const [isAtTop, isAtBottom] = [start === 0, end === lines.length];
    const undone = isAtTop || isAtBottom ? linesOf(bytesOrEmpty(taking.result(new Set(changes)).state)) : [];
    const { hasMark, lacksNewline } = edgesOf(undone[0], undone.at(-1));
    return {
      start,
      end,
      before: convert?.(before) ?? before,
      edges: { ...(isAtTop && { hasMark }), ...(isAtBottom && { lacksNewline }) },
    };
  };
}

/** Lines come back with the endings that somebody else has given to the rest of the file since. */
function conversionSince(
  { isConverting, diff }: TakingOut,
  lines: readonly string[],
  runs: readonly Run[],
): ((bytes: Buffer) => Buffer) | undefined {
  const others = [...runs, undefined].flatMap((run, at) => lines.slice(runs[at - 1]?.end, run?.start));
  const endings = new Set(others.map(endingOf).filter(Boolean));
  if (isConverting || endings.size !== 1) return undefined;
  if (endings.has('\r\n')) return withCrlf;
  return hasEnding(diff.from.text, '\n') ? undefined : withLf;
}
