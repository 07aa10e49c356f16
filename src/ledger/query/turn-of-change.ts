/** Finds the turn of a session that a change belongs to, also when a descendant made the change. */
import type { Receipt } from '../../model/receipt';
import { NO_TURN } from '../../model/session';
import type { Ledger } from '../database/ledger';
import { sessionById, subtreeOf } from '../database/session-rows';
import { originById } from './receipts';
import { possibleSpawningCalls } from './spawning-calls';

export type TurnAndOrigin = Pick<Receipt, 'turn' | 'origin'>;

export function turnFinder(ledger: Ledger, session: number): (change: TurnAndOrigin) => number {
  // A subagent often reports under the turn id of the prompt that it works for.
  const ownTurnByTurn = new Map(
    ledger
      .all<{ theirs: number; ours: number }>(
        `SELECT theirs.id AS theirs, ours.id AS ours FROM sessions own
         JOIN sessions member ON member.native_session = own.native_session AND member.source_id = own.source_id
         JOIN turns theirs ON theirs.session_id = member.id
         JOIN turns ours ON ours.session_id = own.id AND ours.native_id = theirs.native_id
         WHERE own.id = ?`,
        session,
      )
      .map(({ theirs, ours }) => [theirs, ours]),
  );

  // Otherwise a descendant works for the turn that spawned it. `subtreeOf` lists parents before their children.
  const spawnedIn = new Map<number, number>();
  const ownTurnByOrigin = new Map<string, number>();
  for (const member of subtreeOf(ledger, session).slice(1)) {
    const parent = sessionById(ledger, member).spawner_id;
    // There may be several candidates for the spawning call. That is enough if they all belong to one turn.
    const turns = possibleSpawningCalls(ledger, member).map((call) => {
      const [turn] = ledger.column<number | null>('SELECT turn_id FROM calls WHERE id = ?', call);
      return ownTurnByTurn.get(turn ?? 0);
    });
    const named = new Set(turns).size === 1 ? turns[0] : undefined;
    const turn = named ?? spawnedIn.get(parent ?? 0) ?? NO_TURN;
    spawnedIn.set(member, turn);
    ownTurnByOrigin.set(originById(ledger, member).id, turn);
  }
  return ({ turn, origin }) =>
    ownTurnByTurn.get(turn ?? 0) ?? ownTurnByOrigin.get(origin?.id ?? '') ?? NO_TURN;
}
