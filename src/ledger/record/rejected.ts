/** Live messages that could not be recorded. Their errors had no one to be shown to, so the newest are kept. */
import { hash } from 'node:crypto';
import { formatTime } from '../../model/time';
import { LONGEST_REJECTED, MOST_REJECTED } from '../../protocol/limits';
import type { Problem } from '../../protocol/problem';
import type { Ledger } from '../database/ledger';

export { MOST_REJECTED };

export interface Rejected {
  time: string;
  /** Cut after 64 KiB. */
  text: string;
  problems: Omit<Problem, 'line'>[];
}

export function keepRejected(ledger: Ledger, text: string, problems: Rejected['problems']): void {
  ledger.run(
    'INSERT OR IGNORE INTO rejected (digest, time, text, problems) VALUES (?, ?, ?, ?)',
    hash('sha256', text + JSON.stringify(problems), 'buffer'),
    ledger.now(),
    text.slice(0, LONGEST_REJECTED),
    JSON.stringify(problems),
  );
  ledger.run(
    'DELETE FROM rejected WHERE id <= (SELECT id FROM rejected ORDER BY id DESC LIMIT 1 OFFSET ?)',
    MOST_REJECTED,
  );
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
