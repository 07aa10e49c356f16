import type { Ledger } from '../../ledger/database/ledger';
import { pathsTouched } from '../../ledger/query/activity';
import { receiptsOf } from '../../ledger/query/receipts';
import { describeSession, rootRevision } from '../../ledger/query/sessions';
import { RecentCache } from '../recent-cache';
import { ownTrails } from '../trails';

type Counts = Map<string, number>;

/** For a root, by our id of each of its sessions: how many files it changed itself, as Files Changed counts them. */
export function fileCounter(ledger: Ledger): (root: number) => Counts {
  const counted = new RecentCache<Counts>(500);
  // Not the row's number, which starts anew with a ledger that replaces a damaged one.
  const version = (root: number): string =>
    `${describeSession(ledger, root).id} ${rootRevision(ledger, root)}`;
  return (root) => counted.get(version(root), () => count(ledger, root));
}

function count(ledger: Ledger, root: number): Counts {
  const touched = [...pathsTouched(ledger, root)];
  // Only renames make paths and files differ, and following them takes every receipt.
  const receipts = touched.some(([, { moves }]) => moves > 0) ? receiptsOf(ledger, root) : [];
  const bySession = Map.groupBy(receipts, ({ origin }) => origin?.id);
  return new Map(
    touched.map(([session, { paths }]) => {
      const own = bySession.get(session);
      return [session, own ? new Set(ownTrails(own).map(({ path }) => path)).size : paths];
    }),
  );
}
