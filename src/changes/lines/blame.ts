/** Which recorded change wrote each line. */
import type { Receipt } from '../../model/receipt';
import { bytesOfSide, type ReadContent } from '../../model/side';
import { BOM, hunksBetween, isBinary } from '../../text/lines';
import { transitionsOf } from './stretches';

const NOT_THERE = -1;

/** For each line of `now`, its position in `earlier`. */
function positionsIn(earlier: string[], now: string[]): Int32Array {
  const positions = new Int32Array(now.length).fill(NOT_THERE);
  let [old, line] = [0, 0];
  const end = { end: 0, newStart: now.length, newEnd: 0 };
  for (const hunk of [...hunksBetween(earlier, now), end]) {
    while (line < hunk.newStart) positions[line++] = old++;
    [old, line] = [hunk.end, hunk.newEnd];
  }
  return positions;
}

/** The lines without their endings and byte order mark, which an editor or a checkout may have changed. */
function bareLines(bytes: Buffer): string[] {
  const text = bytes.toString('latin1');
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === '') lines.pop();
  if (text.startsWith(BOM)) lines[0] = lines[0]?.slice(BOM.length) ?? '';
  return lines;
}

/**
 * For each line of `contents`, the receipt that wrote it. `receipts` are the file's, oldest first. A line has none if
 * it appeared between two receipts, in a change that is unattributed or has unknown contents, or through git.
 */
export function blameLines(
  contents: Buffer,
  receipts: readonly Receipt[],
  read: ReadContent,
): (Receipt | undefined)[] {
  let lines = bareLines(contents);
  const authors = new Array<Receipt | undefined>(lines.length).fill(undefined);
  let untraced = lines.map((_, line) => ({ line, at: line }));
  const goBackTo = (bytes: Buffer, author?: Receipt): void => {
    const earlier = bareLines(bytes);
    const positions = positionsIn(earlier, lines);
    for (const each of untraced) {
      each.at = positions[each.at] ?? NOT_THERE;
      if (each.at === NOT_THERE) authors[each.line] = author;
    }
    untraced = untraced.filter(({ at }) => at !== NOT_THERE);
    lines = earlier;
  };

  let hashOfLines: string | undefined;
  const transitions = transitionsOf(receipts.filter((receipt) => receipt.gitOperation === null));
  for (const { before, after, receipt } of transitions.reverse()) {
    if (untraced.length === 0) break;
    if (before.kind === 'unknown' || after.kind === 'unknown') continue;
    if (after.kind === 'absent' || after.hash !== hashOfLines) goBackTo(bytesOfSide(after, read));
    const found = bytesOfSide(before, read);
    if (isBinary(found)) break;
    goBackTo(found, receipt.origin ? receipt : undefined);
    hashOfLines = before.kind === 'bytes' ? before.hash : undefined;
  }
  return authors;
}
