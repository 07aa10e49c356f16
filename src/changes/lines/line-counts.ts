import type { Difference } from '../../model/changed-file';
import type { Side } from '../../model/file-state';
import { bytesOfSide, modesDiffer, type ReadContent } from '../../model/side';
import { hunksBetween, isBinary, linesOf, withLf } from '../../text/lines';

export type Counts = Pick<Difference, 'added' | 'removed' | 'remark'>;

export function countLines(before: Side, after: Side, read: ReadContent): Counts {
  if (before.kind === 'unknown' || after.kind === 'unknown')
    return { added: null, removed: null, remark: null };
  const [old, now] = [bytesOfSide(before, read), bytesOfSide(after, read)];
  if (old.equals(now)) return { added: 0, removed: 0, remark: modesDiffer(before, after) ? 'mode' : null };
  if (isBinary(old) || isBinary(now)) return { added: null, removed: null, remark: 'binary' };
  let [added, removed] = [0, 0];
  for (const hunk of hunksBetween(linesOf(old), linesOf(now))) {
    added += hunk.newEnd - hunk.newStart;
    removed += hunk.end - hunk.start;
  }
  if ([before, after].some((side) => side.kind === 'bytes' && side.mode === 'symlink')) {
    return { added, removed, remark: 'symlink' };
  }
  return {
    added,
    removed,
    remark: added === removed && withLf(old).equals(withLf(now)) ? 'line-endings' : null,
  };
}
