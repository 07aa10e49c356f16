/** Reads the receipts and the unknown changes that lie within a scope. */
import type { Ledger } from '../ledger/database/ledger';
import { sessionById, subtreeOf } from '../ledger/database/session-rows';
import { originById, receiptsOf, unknownChangesOf } from '../ledger/query/receipts';
import { resolveSession } from '../ledger/query/sessions';
import { type TurnAndOrigin, turnFinder } from '../ledger/query/turn-of-change';
import type { Receipt, UnknownChange } from '../model/receipt';
import type { Scope } from '../model/scope';
import { type FileTrail, ownTrails } from './trails';

export const rootOf = (ledger: Ledger, session: string): number =>
  sessionById(ledger, resolveSession(ledger, session)).root_id;

type IsWithin = (change: TurnAndOrigin) => boolean;

/** Whether a change of the session or of a descendant is left after the scope's narrowing. */
function narrowingOf(ledger: Ledger, scope: Scope, session: number): IsWithin {
  const onlyOrigin = scope.alone ? originById(ledger, session).id : scope.origin;
  const turnOf = scope.turn === undefined ? undefined : turnFinder(ledger, session);
  return (change) =>
    (onlyOrigin === undefined || change.origin?.id === onlyOrigin) && turnOf?.(change) === scope.turn;
}

/** A `shared` change whose candidates all lie in the scope is not in doubt for it, and comes back as `observed`. */
export function receiptsIn(ledger: Ledger, scope: Scope, path?: string): Receipt[] {
  const session = resolveSession(ledger, scope.session);
  const isWithin = narrowingOf(ledger, scope, session);
  let members: Set<string | undefined> | undefined;
  const isInScope: IsWithin = (rival) => {
    members ??= new Set(subtreeOf(ledger, session).map((member) => originById(ledger, member).id));
    return members.has(rival.origin?.id) && isWithin(rival);
  };
  return receiptsOf(ledger, session, path)
    .filter(isWithin)
    .map((receipt) =>
      receipt.rivals.length > 0 && receipt.rivals.every(isInScope)
        ? { ...receipt, attribution: 'observed' }
        : receipt,
    );
}

export function unknownChangesIn(ledger: Ledger, scope: Scope): UnknownChange[] {
  const session = resolveSession(ledger, scope.session);
  return unknownChangesOf(ledger, session).filter(narrowingOf(ledger, scope, session));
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
