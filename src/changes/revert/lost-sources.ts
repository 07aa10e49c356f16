/**
 * Keeps a revert from destroying the only copy of a file that was moved over another. Such a move is not recorded as a
 * rename: all that shows is one file's `before` as another's `after`, in the same call.
 */
import type { Side } from '../../model/file-state';
import type { Receipt } from '../../model/receipt';
import type { FileTrail } from '../trails';

const callAndContentKey = ({ call }: Receipt, side: Side): string | undefined =>
  call !== null && side.kind === 'bytes' && side.size > 0 ? `${call} ${side.hash}` : undefined;

/**
 * Finds the files that received, directly or through other files, the contents of a source that the revert will not
 * bring back (`staysGone`). Maps the path of each to the path of that source.
 */
export function lostSources(
  all: readonly FileTrail[],
  selected: readonly FileTrail[],
  staysGone: (source: FileTrail) => boolean,
): Map<string, string> {
  const givers = new Map<string | undefined, FileTrail>();
  for (const trail of all) {
    for (const receipt of trail.receipts) givers.set(callAndContentKey(receipt, receipt.before), trail);
  }
  givers.delete(undefined);

  const takers = new Map<FileTrail, Set<string>>();
  const reached = new Map(selected.map((trail) => [trail.path, trail]));
  for (const { path, receipts } of reached.values()) {
    for (const receipt of receipts) {
      const keepsItsBytes =
        callAndContentKey(receipt, receipt.before) === callAndContentKey(receipt, receipt.after);
      const giver = keepsItsBytes ? undefined : givers.get(callAndContentKey(receipt, receipt.after));
      if (!giver || giver.path === path) continue;
      takers.set(giver, (takers.get(giver) ?? new Set<string>()).add(path));
      if (!reached.has(giver.path)) reached.set(giver.path, giver);
    }
  }

  const takersOf = new Map([...takers].map(([{ path }, paths]) => [path, paths]));
  const lost = new Map<string, string>();
  const passOn = (giver: string, source: string): void => {
    for (const taker of takersOf.get(giver) ?? []) if (!lost.has(taker)) lost.set(taker, source);
  };
  for (const source of takers.keys()) if (staysGone(source)) passOn(source.path, source.path);
  for (const [path, source] of lost) passOn(path, source);
  return lost;
}
