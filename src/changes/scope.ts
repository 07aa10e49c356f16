/** Reads the receipts and the unknown changes that lie within a scope. */
import type { Ledger } from '../ledger/database/ledger';
import { sessionById, subtreeOf } from '../ledger/database/session-rows';
import { turnsFrom } from '../ledger/query/numbered-turns';
import { originById, receiptsOf, unknownChangesOf } from '../ledger/query/receipts';
import { resolveSession } from '../ledger/query/sessions';
import { type TurnAndOrigin, turnFinder } from '../ledger/query/turn-of-change';
import type { Receipt, UnknownChange } from '../model/receipt';
import { Refusal } from '../model/refusal';
import type { Scope } from '../model/scope';
import { NO_TURN } from '../model/session';
import { type FileTrail, ownTrails } from './trails';

export const rootOf = (ledger: Ledger, session: string): number =>
  sessionById(ledger, resolveSession(ledger, session)).root_id;

/** `since` is the earliest time at which the change can have been made. */
type IsWithin = (change: TurnAndOrigin, since: string) => boolean;

function fromTurnTest(ledger: Ledger, session: number, first: number): IsWithin {
  const from = turnsFrom(ledger, session, first);
  if (!from) throw new Refusal('That prompt is not, or no longer, part of this session.');
  const turnOf = turnFinder(ledger, session);
  return (change, since) => {
    const turn = turnOf(change);
    return turn === NO_TURN ? since >= from.startedAt : from.turns.has(turn);
  };
}

/** Whether a change of the session or of a descendant is left after the scope's narrowing. */
function narrowingOf(ledger: Ledger, scope: Scope, session: number): IsWithin {
  const onlyOrigin = scope.alone ? originById(ledger, session).id : scope.origin;
  const turnOf = scope.turn === undefined ? undefined : turnFinder(ledger, session);
  const isFromTurn =
    scope.fromTurn === undefined ? () => true : fromTurnTest(ledger, session, scope.fromTurn);
  return (change, since) =>
    (onlyOrigin === undefined || change.origin?.id === onlyOrigin) &&
    turnOf?.(change) === scope.turn &&
    isFromTurn(change, since);
}

/** A `shared` change whose candidates all lie in the scope is not in doubt for it, and comes back as `observed`. */
export function receiptsIn(ledger: Ledger, scope: Scope, path?: string): Receipt[] {
  const session = resolveSession(ledger, scope.session);
  const isWithin = narrowingOf(ledger, scope, session);
  let members: Set<string | undefined> | undefined;
  const isInScope: IsWithin = (rival, since) => {
    members ??= new Set(subtreeOf(ledger, session).map((member) => originById(ledger, member).id));
    return members.has(rival.origin?.id) && isWithin(rival, since);
  };
  return receiptsOf(ledger, session, path)
    .filter((receipt) => isWithin(receipt, receipt.since))
    .map((receipt) =>
      receipt.rivals.length > 0 && receipt.rivals.every((rival) => isInScope(rival, receipt.since))
        ? { ...receipt, attribution: 'observed' }
        : receipt,
    );
}

export function unknownChangesIn(ledger: Ledger, scope: Scope): UnknownChange[] {
  const session = resolveSession(ledger, scope.session);
  const isWithin = narrowingOf(ledger, scope, session);
  return unknownChangesOf(ledger, session).filter((change) => isWithin(change, change.time));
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
