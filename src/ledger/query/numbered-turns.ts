/** The numbers by which people name a session's turns. */
import type { NumberedTurn } from '../../model/session';
import { formatTime } from '../../model/time';
import type { Ledger } from '../database/ledger';

/** Oldest first, and numbered from 1. A turn whose prompt was not recorded counts if the session did something in it. */
export function numberedTurns(ledger: Ledger, session: number): NumberedTurn[] {
  return ledger
    .all<{ turn: number; prompt: string | null; time: number }>(
      `SELECT id AS turn, prompt, started_at AS time FROM turns WHERE session_id = @session AND (prompt NOTNULL
         OR id IN (SELECT turn_id FROM calls WHERE session_id = @session)
         OR id IN (SELECT turn_id FROM receipts WHERE session_id = @session))
       ORDER BY started_at, id`,
      { session },
    )
    .map(({ turn, prompt, time }, at) => ({ number: at + 1, turn, prompt, startedAt: formatTime(time) }));
}

/** When a turn of the session began, and the ids of that turn and all later ones. Undefined for another's turn. */
export function turnsFrom(
  ledger: Ledger,
  session: number,
  turn: number,
): { startedAt: string; turns: Set<number> } | undefined {
  const turns = ledger.all<{ id: number; time: number }>(
    `SELECT later.id, later.started_at AS time FROM turns first JOIN turns later USING (session_id)
     WHERE first.id = ? AND session_id = ? AND (later.started_at, later.id) >= (first.started_at, first.id)
     ORDER BY later.started_at`,
    turn,
    session,
  );
  return turns[0] && { startedAt: formatTime(turns[0].time), turns: new Set(turns.map(({ id }) => id)) };
}
