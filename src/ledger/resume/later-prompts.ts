/** Tells whether a prompt that was handed to an agent has arrived in its session. */
import type { Ledger } from '../database/ledger';

export function newestTurn(ledger: Ledger, session: number): number {
  return ledger.number('SELECT coalesce(max(id), 0) FROM turns WHERE session_id = ?', session);
}

export function promptsAfter(ledger: Ledger, session: number, turn: number): string[] {
  return ledger.column<string>(
    'SELECT prompt FROM turns WHERE session_id = ? AND id > ? AND prompt NOTNULL ORDER BY id',
    session,
    turn,
  );
}
