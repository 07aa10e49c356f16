import type { EventOf, Message } from '../../protocol/events';
import { maskCredentials } from '../../text/credentials';
import type { Ledger } from '../database/ledger';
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
  const prompt = promptOf(event.items);
  if (!prompt) return;
  ledger.run(
    'UPDATE turns SET prompt = ?, started_at = min(started_at, ?) WHERE id = ? AND prompt IS NULL',
    shortened(prompt),
    at.time,
    at.turn,
  );
  titleFromPrompt(ledger, at.session, prompt, at.time);
}
