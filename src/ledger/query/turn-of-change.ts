/** Finds the turn of a session that a change belongs to, also when a descendant made the change. */
import type { Receipt } from '../../model/receipt';
import { NO_TURN } from '../../model/session';
import type { Ledger } from '../database/ledger';
import { subtreeOf } from '../database/session-rows';
import { originById } from './receipts';
import { type Work, workBefore } from './turn-causes';

export type TurnAndOrigin = Pick<Receipt, 'turn' | 'origin'>;

/** Work after a notification belongs to the turn that started the background work. */
export function turnFinder(ledger: Ledger, session: number): (change: TurnAndOrigin) => number {
  const members = new Set(subtreeOf(ledger, session));
  const found = new Map<string, number>();
  const keyOf = (work: Work): string => `${work.session} ${work.turn}`;

  /** The earliest of the session's own turns on the way back from `start`. */
  function ownTurnOf(start: Work): number {
    const way: Work[] = [];
    let work: Work | undefined = start;
    for (; work && members.has(work.session) && !found.has(keyOf(work)); work = workBefore(ledger, work)) {
      // Noted at once, so that ids that lead in a circle end the walk.
      found.set(keyOf(work), NO_TURN);
      way.push(work);
    }
    let turn = (work && found.get(keyOf(work))) ?? NO_TURN;
    for (const step of way.reverse()) {
      if (turn === NO_TURN && step.session === session) turn = step.turn ?? NO_TURN;
      found.set(keyOf(step), turn);
    }
    return turn;
  }

  const sessionByTurn = new Map<number, number | undefined>();
  let sessionByOrigin: Map<string | undefined, number> | undefined;
  function sessionOf({ turn, origin }: TurnAndOrigin): number | undefined {
    if (turn === null) {
      sessionByOrigin ??= new Map([...members].map((member) => [originById(ledger, member).id, member]));
      return sessionByOrigin.get(origin?.id);
    }
    if (!sessionByTurn.has(turn))
      sessionByTurn.set(turn, ledger.column<number>('SELECT session_id FROM turns WHERE id = ?', turn)[0]);
    return sessionByTurn.get(turn);
  }

  return (change) => {
    const maker = sessionOf(change);
    return maker === undefined ? NO_TURN : ownTurnOf({ session: maker, turn: change.turn });
  };
}
