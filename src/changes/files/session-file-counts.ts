import type { Ledger } from '../../ledger/database/ledger';
import { pathsTouched, pathsTouchedInAll } from '../../ledger/query/activity';
import { receiptsOf } from '../../ledger/query/receipts';
import { readSessionRecord, rootRevision } from '../../ledger/query/sessions';
import { RecentCache } from '../recent-cache';
import { ownTrails } from '../trails';

type FileCounts = Map<string, number>;

/** Counts the files that each session of a root changed itself, by public id and as Files Changed counts them. */
export function fileCounter(ledger: Ledger): (root: number) => FileCounts {
  const cache = new RecentCache<FileCounts>(500);
  // The key has the public id, because row ids start again when a new ledger replaces a damaged one.
  const cacheKey = (root: number): string =>
    `${readSessionRecord(ledger, root).id} ${rootRevision(ledger, root)}`;
  return (root) => cache.get(cacheKey(root), () => countFilesBySession(ledger, root));
}

/** How many files the root changed together with its descendants. */
export function countFilesOfLineage(ledger: Ledger, root: number): number {
  const { paths, moves } = pathsTouchedInAll(ledger, root);
  return moves === 0 ? paths : new Set(ownTrails(receiptsOf(ledger, root)).map(({ path }) => path)).size;
}

function countFilesBySession(ledger: Ledger, root: number): FileCounts {
  const touched = [...pathsTouched(ledger, root)];
  // Without renames each path is one file. Following renames needs every receipt, so they are read only then.
  const receipts = touched.some(([, { moves }]) => moves > 0) ? receiptsOf(ledger, root) : [];
  const bySession = Map.groupBy(receipts, ({ origin }) => origin?.id);
  return new Map(
    touched.map(([session, { paths }]) => {
      const own = bySession.get(session);
      return [session, own ? new Set(ownTrails(own).map(({ path }) => path)).size : paths];
    }),
  );
}
