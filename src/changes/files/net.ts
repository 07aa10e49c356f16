/** Folds receipts into one row per file. */
import type { Change, ChangedFile, Difference, GitOperation, Totals } from '../../model/changed-file';
import type { Attribution, EvidenceKey, Origin, Receipt } from '../../model/receipt';
import type { Measure } from '../lines/diff-cache';
import { statusOf } from '../lines/line-counts';
import { runsOf } from '../lines/stretches';

/** One path's receipts, oldest first. */
export interface Trail {
  first: Receipt;
  last: Receipt;
  receipts: Receipt[];
}

const WEAKEST_FIRST: Attribution[] = ['shared', 'observed', 'exact'];

export const weakestAttribution = (receipts: readonly Receipt[]): Attribution | null =>
  WEAKEST_FIRST.find((each) => receipts.some(({ attribution }) => attribution === each)) ?? null;

function trailsByPath(receipts: readonly Receipt[]): Map<string, Trail> {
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

function sidesBetween(
  session: string | null,
  first: Receipt,
  last: Receipt,
): Pick<Difference, 'before' | 'after' | 'beforeKey' | 'afterKey'> {
  return {
    before: first.before,
    after: last.after,
    beforeKey: { session, receipt: first.id, side: 'before' },
    afterKey: { session, receipt: last.id, side: 'after' },
  };
}

/** History is netted apart from live recording, and git's own work apart from both. */
export function ownTrails(receipts: readonly Receipt[]): FileTrail[] {
  const own = receipts.filter((receipt) => receipt.gitOperation === null);
  return [true, false]
    .flatMap((imported) => fileTrails(own.filter((receipt) => receipt.imported === imported)))
    .sort(byPath);
}

export const byPath = (a: FileTrail, b: FileTrail): number =>
  a.path < b.path ? -1 : a.path > b.path ? 1 : 0;

/** Through which session, and narrowed how, the evidence is read. */
export type Reach = Omit<EvidenceKey, 'receipt' | 'side'>;

/** Without `ownOnly`, what others changed in between stays in the diff and the counts. */
export function netFile(reach: Reach, trail: FileTrail, measure: Measure, ownOnly = true): ChangedFile {
  const { path, previousPath, first, last, receipts } = trail;
  const own = ownOnly ? measure.own(receipts) : ({ kind: 'whole' } as const);
  const after = own.kind === 'merged' ? own.after : last.after;
  const origins = new Map<string, Origin>();
  for (const { origin } of receipts) if (origin) origins.set(origin.id, origin);
  return {
    path,
    previousPath,
    ...sidesBetween(reach.session, first, last),
    ...(own.kind === 'merged' ? own.counts : measure.count(first.before, after)),
    status: previousPath === null ? statusOf(first.before, after) : 'renamed',
    own:
      own.kind === 'merged'
        ? { kind: 'merged', after, afterKey: { ...reach, receipt: last.id, side: 'own' } }
        : own,
    outside: { between: own.kind !== 'whole' && runsOf(receipts).length > 1, since: false },
    attribution: weakestAttribution(receipts),
    origins: [...origins.values()],
    changes: receipts.length,
    newestReceipt: receipts.reduce((highest, { id }) => Math.max(highest, id), 0),
    reviewed: receipts.every(({ reviewed }) => reviewed),
    revertedAt: null,
    imported: first.imported,
  };
}

export function gitOperationsOf(receipts: readonly Receipt[]): GitOperation[] {
  const byCall = Map.groupBy(
    receipts.filter((receipt) => receipt.gitOperation !== null),
    (receipt) => receipt.call,
  );
  return [...byCall.values()].flatMap((group) => {
    const [{ call, origin, command, time }] = group as [Receipt];
    const operation = [...new Set(group.map((receipt) => receipt.gitOperation))].join(', ');
    const files = fileTrails(group).length;
    return call === null || origin === null ? [] : { call, origin, operation, command, time, files };
  });
}

export function changeOf(session: string | null, receipt: Receipt, measure: Measure): Change {
  const { before, after } = receipt;
  const counts = measure.count(before, after);
  return {
    ...receipt,
    ...sidesBetween(session, receipt, receipt),
    ...counts,
    status: statusOf(before, after),
  };
}

export function totalsOf(files: readonly ChangedFile[], unknown: number): Totals {
  const sum = (name: 'added' | 'removed'): number =>
    files.reduce((total, file) => total + (file[name] ?? 0), 0);
  return {
    files: new Set(files.map((file) => file.path)).size,
    added: sum('added'),
    removed: sum('removed'),
    unreviewed: files.filter(({ reviewed }) => !reviewed).length,
    unknown,
  };
}
