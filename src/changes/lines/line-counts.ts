import type { Difference, Status } from '../../model/changed-file';
import type { Side } from '../../model/receipt';
import { hunksBetween, isBinary, linesOf } from '../../text/lines';

export type ReadContent = (hash: string) => Buffer;

export type Counts = Pick<Difference, 'added' | 'removed' | 'remark'>;

const modesDiffer = (a: Side, b: Side): boolean =>
  a.kind === 'bytes' && b.kind === 'bytes' && a.mode !== null && b.mode !== null && a.mode !== b.mode;

/** An unknown side is never the same as anything. */
export function isSame(a: Side, b: Side): boolean {
  if (a.kind === 'bytes' && b.kind === 'bytes') return a.hash === b.hash && !modesDiffer(a, b);
  return a.kind === 'absent' && b.kind === 'absent';
}

export function statusOf(before: Side, after: Side): Status {
  if (isSame(before, after)) return 'reverted';
  if (before.kind === 'absent') return 'added';
  return after.kind === 'absent' ? 'deleted' : 'modified';
}

export function bytesOfSide(side: Exclude<Side, { kind: 'unknown' }>, read: ReadContent): Buffer {
  return side.kind === 'bytes' ? read(side.hash) : Buffer.alloc(0);
}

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
  return { added, removed, remark: added === removed && withLf(old) === withLf(now) ? 'line-endings' : null };
}

const withLf = (bytes: Buffer): string => bytes.toString('latin1').replaceAll('\r\n', '\n');
