/** Triggers queue a session for indexing, except for a new receipt: there a trigger would slow imports down. */
export function queueForSearch(ledger: { run(sql: string, session: number): number }, session: number): void {
  ledger.run('INSERT OR IGNORE INTO search_queue VALUES (?)', session);
}
