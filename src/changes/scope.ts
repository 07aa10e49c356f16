/** Reads the receipts and the unknown changes that lie within a scope. */
import type { Ledger } from '../ledger/database/ledger';
import { sessionById } from '../ledger/database/session-rows';
import { originById, receiptsOf, unknownChangesOf } from '../ledger/query/receipts';
import { resolveSession } from '../ledger/query/sessions';
import { type TurnAndOrigin, turnFinder } from '../ledger/query/turn-of-change';
import type { Receipt, UnknownChange } from '../model/receipt';
import type { Scope } from '../model/scope';
import { type FileTrail, ownTrails } from './trails';

export const rootOf = (ledger: Ledger, session: string): number =>
  sessionById(ledger, resolveSession(ledger, session)).root_id;

function narrowed<Change extends TurnAndOrigin>(
  ledger: Ledger,
  scope: Scope,
  changesOfSession: (session: number) => Change[],
): Change[] {
  const id = resolveSession(ledger, scope.session);
  const onlyOrigin = scope.alone ? originById(ledger, id).id : scope.origin;
  const turnOf = scope.turn === undefined ? undefined : turnFinder(ledger, id);
  return changesOfSession(id).filter(
    (change) =>
      (onlyOrigin === undefined || change.origin?.id === onlyOrigin) && turnOf?.(change) === scope.turn,
  );
}

export const receiptsIn = (ledger: Ledger, scope: Scope, path?: string): Receipt[] =>
  narrowed(ledger, scope, (session) => receiptsOf(ledger, session, path));

export const unknownChangesIn = (ledger: Ledger, scope: Scope): UnknownChange[] =>
  narrowed(ledger, scope, (session) => unknownChangesOf(ledger, session));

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
