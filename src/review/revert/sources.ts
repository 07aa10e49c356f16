/** A file that was moved over another leaves no rename in the record, only the same bytes in one call. */
import type { Receipt, Side } from '../../ledger/model';
import type { FileTrail } from '../net';

const keyOf = ({ call }: Receipt, side: Side): string | undefined =>
  call !== null && side.kind === 'bytes' && side.size > 0 ? `${call} ${side.hash}` : undefined;

/** Makes a function that gives the other files whose contents ended up in a file, directly or through others. */
export function sourceFinder(trails: readonly FileTrail[]): (trail: FileTrail) => FileTrail[] {
  const givers = new Map<string | undefined, FileTrail>();
  for (const trail of trails) {
    for (const receipt of trail.receipts) givers.set(keyOf(receipt, receipt.before), trail);
  }
  givers.delete(undefined);
  return (trail) => {
    const found = new Map([[trail.path, trail]]);
    for (const { receipts } of found.values()) {
      for (const receipt of receipts) {
        const isOwn = keyOf(receipt, receipt.before) === keyOf(receipt, receipt.after);
        const giver = isOwn ? undefined : givers.get(keyOf(receipt, receipt.after));
        if (giver && !found.has(giver.path)) found.set(giver.path, giver);
      }
    }
    return [...found.values()].slice(1);
  };
}
