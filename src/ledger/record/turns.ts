import type { EventOf, Message } from '../../protocol/events';
import type { TurnCause } from '../../protocol/extensions';
import { maskCredentials } from '../../text/credentials';
import type { Ledger } from '../database/ledger';
import { touchRoot } from '../database/session-rows';
import type { Occurrence } from './occurrence';
import { titleFromPrompt } from './session-facts';

const LONGEST_TEXT = 32 * 1024;

/** A prompt or a command as it is kept: with its credentials masked, and a pasted log cut, since a person is to read it. */
export function shortened(text: string): string {
  const masked = maskCredentials(text);
  return masked.length > LONGEST_TEXT ? `${masked.slice(0, LONGEST_TEXT)}…` : masked;
}

function promptOf(items: Message[]): string {
  return items
    .filter((message) => message.role === 'user')
    .flatMap((message) => message.parts.flatMap((part) => part.text ?? []))
    .join('\n');
}

export function findOrCreateTurn(ledger: Ledger, session: number, nativeId: string, time: number): number {
  return ledger.oncePerWrite(
    `turn ${session} ${nativeId}`,
    () =>
      ledger.column<number>(
        'SELECT id FROM turns WHERE session_id = ? AND native_id = ?',
        session,
        nativeId,
      )[0] ??
      ledger.insert(
        'INSERT INTO turns (session_id, native_id, started_at) VALUES (?, ?, ?)',
        session,
        nativeId,
        time,
      ),
  );
}

export function recordTurn(ledger: Ledger, event: EventOf<'turn.start' | 'turn.end'>, at: Occurrence): void {
  if (at.session === null) return;
  if (event.type === 'turn.end') {
    ledger.run('UPDATE turns SET outcome = ? WHERE id = ? AND outcome IS NULL', event.outcome, at.turn);
    return;
  }
  if (at.capture.cause) recordCause(ledger, at.session, at.turn, at.capture.cause);
  const prompt = promptOf(event.items);
  if (!prompt) return;
  ledger.run(
    'UPDATE turns SET prompt = ?, started_at = min(started_at, ?) WHERE id = ? AND prompt IS NULL',
    shortened(prompt),
    at.time,
    at.turn,
  );
  if (at.capture.cause?.kind !== 'message') titleFromPrompt(ledger, at.session, prompt, at.time);
}

function recordCause(ledger: Ledger, session: number, turn: number | null, cause: TurnCause): void {
  const calls = cause.kind === 'notification' ? cause.calls.join('\n') : '';
  const key = cause.kind === 'message' ? cause.key : calls || null;
  const changed = ledger.run(
    'UPDATE turns SET cause = ?, cause_key = ? WHERE id = ? AND cause IS NULL',
    cause.kind,
    key,
    turn,
  );
  if (changed) touchRoot(ledger, session);
}
