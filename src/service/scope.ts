/** Which receipts a question is about. */
import type { Ledger } from '../ledger/database';
import type { Receipt } from '../ledger/model';
import { receiptsOf } from '../ledger/receipt-queries';
import { resolveSession } from '../ledger/session-queries';
import { sessionById } from '../ledger/sessions';
import { turnFinder } from '../ledger/turn-queries';
import { type FileTrail, ownTrails } from '../review/net';

/** A session with its descendants, or only what they did for one of its turns. */
export interface Scope {
  session: string;
  turn?: number;
}

export const rootOf = (ledger: Ledger, session: string): number =>
  sessionById(ledger, resolveSession(ledger, session)).root_id;

export function receiptsIn(ledger: Ledger, { session, turn }: Scope, path?: string): Receipt[] {
  const id = resolveSession(ledger, session);
  const receipts = receiptsOf(ledger, id, path);
  if (turn === undefined) return receipts;
  const turnOf = turnFinder(ledger, id);
  return receipts.filter((receipt) => turnOf(receipt) === turn);
}

/** One file's own receipts, followed back through its renames. */
export function trailIn(
  ledger: Ledger,
  scope: Scope,
  path: string,
  imported: boolean,
): FileTrail | undefined {
  const direct = receiptsIn(ledger, scope, path);
  const all = direct.some(({ movedFrom }) => movedFrom !== null) ? receiptsIn(ledger, scope) : direct;
  return ownTrails(all).find((trail) => trail.path === path && trail.first.imported === imported);
}
