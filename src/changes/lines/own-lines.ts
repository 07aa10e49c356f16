/** What a file would hold if nobody else had changed it between the given receipts. */
import type { MixedReason } from '../../model/changed-file';
import { changedMode, type FileState, type Known, type Side } from '../../model/file-state';
import type { Receipt } from '../../model/receipt';
import { bytesOfSide, type ReadContent } from '../../model/side';
import { withConflictsResolved } from '../../text/conflicts';
import { isBinary } from '../../text/lines';
import { mergeLines } from '../../text/merge';
import { hasUnknownInnerSide, stretchesOf } from './stretches';

export type OwnLines =
  /** Nobody else is known to have changed the file in between, so the recorded sides hold only these receipts. */
  { kind: 'whole' } | { kind: 'merged'; after: Known<FileState> } | { kind: 'mixed'; reason: MixedReason };

export function ownLines(receipts: readonly Receipt[], read: ReadContent): OwnLines {
  const [first, ...later] = stretchesOf(receipts);
  if (!first) return { kind: 'whole' };
  const last = later.at(-1) ?? first;
  const mixed = (reason: MixedReason): OwnLines => ({ kind: 'mixed', reason });
  const hasDiff = first.before.kind !== 'unknown' && last.after.kind !== 'unknown';
  if (hasDiff && last.after.kind === 'bytes' && hasUnknownInnerSide(receipts)) return mixed('unknown');
  if (later.length === 0) return { kind: 'whole' };
  if (!hasDiff) return mixed('unknown');
  if (last.after.kind === 'absent') return { kind: 'merged', after: last.after };

  if (first.after.kind !== 'bytes') return mixed('replaced');
  let [bytes, mode] = [read(first.after.hash), first.after.mode ?? undefined];
  for (const { before, after } of later) {
    if (!hasBytes(before) || !hasBytes(after)) return mixed('replaced');
    const theirs = bytesOfSide(after, read);
    const base = withConflictsResolved(bytesOfSide(before, read), theirs);
    const merged = mergeLines(base, bytes, theirs);
    if (!merged) return mixed([base, bytes, theirs].some(isBinary) ? 'binary' : 'conflict');
    [bytes, mode] = [merged, changedMode(before.mode, after.mode) ?? mode];
  }
  return { kind: 'merged', after: { kind: 'bytes', bytes, mode } };
}

const hasBytes = (side: Side): side is Extract<Side, { kind: 'bytes' }> => side.kind === 'bytes';
