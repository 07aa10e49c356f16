/** A file that was moved over another leaves no rename in the record, only the same bytes in one call. */
import type { Side } from '../../model/file-state';
import type { Receipt } from '../../model/receipt';
import type { FileTrail } from '../trails';

const keyOf = ({ call }: Receipt, side: Side): string | undefined =>
  call !== null && side.kind === 'bytes' && side.size > 0 ? `${call} ${side.hash}` : undefined;

/**
 * For each of the selected paths that holds, directly or through other files, the contents of a file that
 * `staysGone`: the path of that file.
 */
export function lostSources(
  all: readonly FileTrail[],
  selected: readonly FileTrail[],
  staysGone: (source: FileTrail) => boolean,
): Map<string, string> {
  const givers = new Map<string | undefined, FileTrail>();
  for (const trail of all) {
    for (const receipt of trail.receipts) givers.set(keyOf(receipt, receipt.before), trail);
  }
  givers.delete(undefined);

  const takers = new Map<FileTrail, Set<string>>();
  const reached = new Map(selected.map((trail) => [trail.path, trail]));
  for (const { path, receipts } of reached.values()) {
    for (const receipt of receipts) {
      const isOwn = keyOf(receipt, receipt.before) === keyOf(receipt, receipt.after);
      const giver = isOwn ? undefined : givers.get(keyOf(receipt, receipt.after));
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
