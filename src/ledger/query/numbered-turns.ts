/** The numbers by which people name a session's turns. */
import type { NumberedTurn } from '../../model/session';
import { formatTime } from '../../model/time';
import type { Ledger } from '../database/ledger';
import { sessionById } from '../database/session-rows';
import { workBefore } from './turn-causes';
import { turnFinder } from './turn-of-change';

/** A turn with the number of the turn that it counts as. */
export interface CountedTurn extends NumberedTurn {
  outcome: string | null;
  /** It began with a notification, and goes on with the work of the earlier turn that has its number. */
  isContinuation: boolean;
}

interface TurnRow {
  turn: number;
  prompt: string | null;
  time: number;
  outcome: string | null;
  cause: string | null;
  worked: number;
}

/** Oldest first, and numbered from 1. A turn whose prompt was not recorded counts if the session did something in it. */
export function numberedTurns(ledger: Ledger, session: number): NumberedTurn[] {
  return countedTurns(ledger, session)
    .filter(({ isContinuation }) => !isContinuation)
    .map(({ number, turn, prompt, startedAt }) => ({ number, turn, prompt, startedAt }));
}

/** Null for work outside any turn. */
export const numberOfTurn = (ledger: Ledger, session: number, turn: number | null): number | null =>
  countedTurns(ledger, session).find((each) => each.turn === turn)?.number ?? null;

/** The numbered turns, and between them their continuations. */
export function countedTurns(ledger: Ledger, session: number): CountedTurn[] {
  const all = ledger.all<TurnRow>(
    `SELECT id AS turn, prompt, started_at AS time, outcome, cause,
       id IN (SELECT turn_id FROM calls WHERE session_id = @session AND turn_id NOTNULL)
         OR id IN (SELECT turn_id FROM receipts WHERE session_id = @session AND turn_id NOTNULL) AS worked
     FROM turns WHERE session_id = @session ORDER BY started_at, id`,
    { session },
  );
  const rows = withAssignments(ledger, session, all).filter(
    ({ prompt, worked }) => prompt !== null || worked,
  );
  const turnOf = turnFinder(ledger, session);
  const countsAs = ({ turn, cause }: TurnRow): number =>
    cause === 'notification' ? turnOf({ turn, origin: null }) : turn;
  const numbers = new Map(
    rows.filter((row) => countsAs(row) === row.turn).map(({ turn }, at) => [turn, at + 1]),
  );
  return rows.flatMap((row) => {
    const { turn, prompt, time, outcome } = row;
    const number = numbers.get(countsAs(row));
    if (number === undefined) return [];
    return { number, turn, prompt, startedAt: formatTime(time), outcome, isContinuation: !numbers.has(turn) };
  });
}

/**
 * What a subagent was asked is stored with the call that asked it, and is erased with the subagent. It is the prompt of
 * one of the turns that this call led to: an agent may report the call and the work under different turn ids.
 */
function withAssignments(ledger: Ledger, session: number, rows: TurnRow[]): TurnRow[] {
  if (sessionById(ledger, session).edge !== 'task_spawn') return rows;
  const rowsByCall = Map.groupBy(rows, ({ turn }) => {
    const earlier = workBefore(ledger, { session, turn });
    return earlier?.link === 'notification' ? null : (earlier?.call ?? null);
  });
  const assignments = new Map<TurnRow | undefined, string | null>();
  for (const [call, led] of rowsByCall) {
    if (led.some(({ prompt }) => prompt !== null)) continue;
    const [asked = null] = ledger.column<string | null>('SELECT detail FROM calls WHERE id = ?', call);
    assignments.set(led.find(({ worked }) => worked) ?? led[0], asked);
  }
  return rows.map((row) => ({ ...row, prompt: row.prompt ?? assignments.get(row) ?? null }));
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
