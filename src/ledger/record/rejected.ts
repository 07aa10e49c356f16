/** Live messages that could not be recorded. Their errors had no one to be shown to, so the newest are kept. */
import { hash } from 'node:crypto';
import { withoutSecrets } from '../../capture/rejected-text';
import { formatTime } from '../../model/time';
import { MOST_REJECTED } from '../../protocol/limits';
import type { Problem } from '../../protocol/problem';
import type { Rejection } from '../../store/inbox-rejections';
import type { Ledger } from '../database/ledger';

export { MOST_REJECTED };

export interface Rejected {
  time: string;
  /** Cut after 64 KiB, and without its secrets. */
  text: string;
  problems: Omit<Problem, 'line'>[];
}

const digestOf = ({ text, problems }: Rejection): Buffer =>
  hash('sha256', text + JSON.stringify(problems), 'buffer');

export function keepRejected(ledger: Ledger, rejection: Rejection, secretPatterns: readonly string[]): void {
  const kept = withoutSecrets(rejection, secretPatterns);
  ledger.run(
    'INSERT OR IGNORE INTO rejected (digest, time, text, problems) VALUES (?, ?, ?, ?)',
    digestOf(kept),
    ledger.now(),
    kept.text,
    JSON.stringify(kept.problems),
  );
  ledger.run(
    'DELETE FROM rejected WHERE id <= (SELECT id FROM rejected ORDER BY id DESC LIMIT 1 OFFSET ?)',
    MOST_REJECTED,
  );
}

/** Takes the secrets out of the messages that are already kept. Returns how many held any. */
export function maskRejected(ledger: Ledger, secretPatterns: readonly string[]): number {
  const rows = ledger.all<{ id: number; text: string; problems: string }>(
    'SELECT id, text, problems FROM rejected',
  );
  let masked = 0;
  for (const { id, text, problems } of rows) {
    const kept = withoutSecrets(
      { text, problems: JSON.parse(problems) as Rejected['problems'] },
      secretPatterns,
    );
    if (kept.text === text) continue;
    masked += ledger.run(
      'UPDATE OR REPLACE rejected SET digest = ?, text = ?, problems = ? WHERE id = ?',
      digestOf(kept),
      kept.text,
      JSON.stringify(kept.problems),
      id,
    );
  }
  return masked;
}

export function countRejected(ledger: Ledger): number {
  return ledger.number('SELECT count(*) FROM rejected');
}

/** Newest first. */
export function listRejected(ledger: Ledger): Rejected[] {
  return ledger
    .all<{ time: number; text: string; problems: string }>(
      'SELECT time, text, problems FROM rejected ORDER BY id DESC',
    )
    .map((row) => ({
      time: formatTime(row.time),
      text: row.text,
      problems: JSON.parse(row.problems) as Rejected['problems'],
    }));
}

export function clearRejected(ledger: Ledger): void {
  ledger.run('DELETE FROM rejected');
}
