/** Folds receipts into one row per file. */
import type { Attribution, Origin, Receipt, Side } from '../ledger/model';
import { statusOf } from './difference';
import type { Change, ChangedFile, Difference, Totals } from './model';

export type CountLines = (before: Side, after: Side) => Pick<Difference, 'added' | 'removed' | 'remark'>;

/** One path's receipts, oldest first. */
export interface Trail {
  first: Receipt;
  last: Receipt;
  receipts: Receipt[];
}

const WEAKEST_FIRST: Attribution[] = ['shared', 'observed', 'exact'];

export function trailsByPath(receipts: readonly Receipt[]): Map<string, Trail> {
  const trails = new Map<string, Trail>();
  for (const receipt of receipts) {
    const trail = trails.get(receipt.path) ?? { first: receipt, last: receipt, receipts: [] };
    trail.last = receipt;
    trail.receipts.push(receipt);
    trails.set(receipt.path, trail);
  }
  return trails;
}

/** A file under its last name, with the receipts of the paths it was moved from. */
export interface FileTrail extends Trail {
  path: string;
  previousPath: string | null;
}

export function fileTrails(receipts: readonly Receipt[]): FileTrail[] {
  const trails = trailsByPath(receipts);
  const files = new Map<string, FileTrail>(
    [...trails].map(([path, trail]) => [path, { ...trail, path, previousPath: null }]),
  );
  for (const file of files.values()) {
    if (file.last.after.kind === 'absent') continue;
    for (let from = file.first.movedFrom; from !== null && file.first.before.kind === 'absent';) {
      const earlier = files.get(from);
      // A path that is in use again keeps its own row.
      if (earlier?.last.after.kind !== 'absent') break;
      files.delete(from);
      file.first = earlier.first;
      file.receipts = [...earlier.receipts, ...file.receipts];
      file.previousPath = earlier.first.before.kind === 'absent' ? null : from;
      from = earlier.first.movedFrom;
    }
  }
  return [...files.values()];
}

function difference(session: string | null, first: Receipt, last: Receipt, count: CountLines): Difference {
  return {
    status: statusOf(first.before, last.after),
    ...count(first.before, last.after),
    before: first.before,
    after: last.after,
    beforeKey: { session, receipt: first.id, side: 'before' },
    afterKey: { session, receipt: last.id, side: 'after' },
  };
}

/** `session` is the one through which the evidence is read. History is netted apart from live recording. */
export function netFiles(
  session: string | null,
  receipts: readonly Receipt[],
  count: CountLines,
): ChangedFile[] {
  const files = [true, false].flatMap((imported) =>
    fileTrails(receipts.filter((receipt) => receipt.imported === imported)).map((trail): ChangedFile => {
      const { path, previousPath, first, last } = trail;
      const net = difference(session, first, last, count);
      const origins = new Map<string, Origin>();
      for (const { origin } of trail.receipts) if (origin) origins.set(origin.id, origin);
      return {
        path,
        previousPath,
        ...net,
        status: previousPath === null ? net.status : 'renamed',
        attribution:
          WEAKEST_FIRST.find((each) => trail.receipts.some(({ attribution }) => attribution === each)) ??
          null,
        origins: [...origins.values()],
        changes: trail.receipts.length,
        imported,
      };
    }),
  );
  return files.sort((a, b) => (a.path < b.path ? -1 : a.path > b.path ? 1 : 0));
}

export function changeOf(session: string | null, receipt: Receipt, count: CountLines): Change {
  return { ...receipt, ...difference(session, receipt, receipt, count) };
}

export function totalsOf(files: readonly ChangedFile[], unknown: number): Totals {
  const sum = (name: 'added' | 'removed'): number =>
    files.reduce((total, file) => total + (file[name] ?? 0), 0);
  return {
    files: new Set(files.map((file) => file.path)).size,
    added: sum('added'),
    removed: sum('removed'),
    unknown,
  };
}
