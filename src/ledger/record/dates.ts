/** Corrects the dates that a wrong clock gave. */
import type { Ledger } from '../database/ledger';

/** The columns that the store's clock fills. `sessions.deleted_at` is left out: setting it drops the root's reverts. */
export const DATE_COLUMNS: Record<string, string[]> = {
  roots: ['epoch_start', 'last_activity', 'recorded_at'],
  sessions: ['titled_at', 'state_at', 'started_at', 'last_activity', 'archived_at'],
  tombstones: ['deleted_at'],
  turns: ['started_at'],
  calls: ['started_at', 'ended_at', 'background_until'],
  checkouts: ['time'],
  commits: ['time'],
  resume_points: ['started_at', 'time'],
  events: ['time'],
  unused_uploads: ['time'],
  observations: ['since', 'time', 'written_at'],
  receipts: ['since', 'time'],
  disownments: ['since', 'time'],
  reverts: ['time'],
  rejected: ['time'],
};

/** The times of the last event up to `time`, and of the first one between that and `until`. */
export function eventsAround(
  ledger: Ledger,
  time: number,
  until: number,
): { before: number | null; after: number | null } {
  const around = ledger.get<ReturnType<typeof eventsAround>>(
    `SELECT max(time) FILTER (WHERE time <= @time) AS before, min(time) FILTER (WHERE time > @time) AS after
     FROM events WHERE time <= @until`,
    { time, until },
  );
  return around ?? { before: null, after: null };
}

/** Takes `lead` off every date later than `after`, up to `until`. */
export function dateBack(ledger: Ledger, after: number, until: number, lead: number): void {
  for (const [table, columns] of Object.entries(DATE_COLUMNS)) {
    for (const column of columns) {
      ledger.run(
        `UPDATE ${table} SET ${column} = ${column} - ? WHERE ${column} > ? AND ${column} <= ?`,
        lead,
        after,
        until,
      );
    }
  }
  ledger.run('UPDATE roots SET revision = revision + 1');
}
