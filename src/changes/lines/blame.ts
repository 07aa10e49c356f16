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

/** An editor or a checkout may change the line endings and the byte order mark. */
function bareLines(bytes: Buffer): string[] {
  const text = bytes.toString('latin1');
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === '') lines.pop();
  if (text.startsWith(BOM)) lines[0] = lines[0]?.slice(BOM.length) ?? '';
  return lines;
}

/**
 * Follows each line back through the file's receipts, which come oldest first. A line that appears between two
 * of them, or in a change whose contents are unknown, is nobody's. So is one that git itself brought.
 */
export function blameLines(
  contents: Buffer,
  receipts: readonly Receipt[],
  read: ReadContent,
): (Receipt | undefined)[] {
  let lines = bareLines(contents);
  const authors = new Array<Receipt | undefined>(lines.length).fill(undefined);
  let pending = lines.map((_, line) => ({ line, at: line }));
  const goBackTo = (bytes: Buffer, author?: Receipt): void => {
    const earlier = bareLines(bytes);
    const positions = positionsIn(earlier, lines);
    for (const each of pending) {
      each.at = positions[each.at] ?? NOT_THERE;
      if (each.at === NOT_THERE) authors[each.line] = author;
    }
    pending = pending.filter(({ at }) => at !== NOT_THERE);
    lines = earlier;
  };

  let heldHash: string | undefined;
  const transitions = transitionsOf(receipts.filter((receipt) => receipt.gitOperation === null));
  for (const { before, after, receipt } of transitions.reverse()) {
    if (pending.length === 0) break;
    if (before.kind === 'unknown' || after.kind === 'unknown') continue;
    if (after.kind === 'absent' || after.hash !== heldHash) goBackTo(bytesOfSide(after, read));
    const found = bytesOfSide(before, read);
    if (isBinary(found)) break;
    goBackTo(found, receipt.origin ? receipt : undefined);
    heldHash = before.kind === 'bytes' ? before.hash : undefined;
  }
  return authors;
}
