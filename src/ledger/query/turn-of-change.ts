/** Which of a session's turns a change answers, also when a descendant made it. */
import type { Receipt } from '../../model/receipt';
import { NO_TURN } from '../../model/session';
import type { Ledger } from '../database/ledger';
import { sessionById, subtreeOf } from '../database/session-rows';
import { originById } from './receipts';
import { possibleSpawningCalls } from './spawning-calls';

export type Placed = Pick<Receipt, 'turn' | 'origin'>;

export function turnFinder(ledger: Ledger, session: number): (change: Placed) => number {
  // A subagent often reports under the turn id of the prompt that it works for.
  const sameTurn = new Map(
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

  // Parents come before their children.
  const spawnedIn = new Map<number, number>();
  const byOrigin = new Map<string, number>();
  for (const member of subtreeOf(ledger, session).slice(1)) {
    const parent = sessionById(ledger, member).spawner_id;
    // Calls that cannot be told apart may still all belong to one turn.
    const turns = possibleSpawningCalls(ledger, member).map((call) => {
      const [turn] = ledger.column<number | null>('SELECT turn_id FROM calls WHERE id = ?', call);
      return sameTurn.get(turn ?? 0);
    });
    const named = new Set(turns).size === 1 ? turns[0] : undefined;
    const turn = named ?? spawnedIn.get(parent ?? 0) ?? NO_TURN;
    spawnedIn.set(member, turn);
    byOrigin.set(originById(ledger, member).id, turn);
  }
  return ({ turn, origin }) => sameTurn.get(turn ?? 0) ?? byOrigin.get(origin?.id ?? '') ?? NO_TURN;
}
