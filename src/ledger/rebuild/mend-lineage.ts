/** Makes the sessions a forest again. A lost row can cut a lineage in two, and a garbled one can close a cycle. */
import type { NewLedger, Reference } from './new-ledger';

interface Session {
  id: number;
  root_id: number;
  spawner_id: number | null;
}

export function mendLineage(ledger: NewLedger, references: Reference[]): void {
  const sessions = new Map(
    ledger.all<Session>('SELECT id, root_id, spawner_id FROM sessions').map((row) => [row.id, row]),
  );
  const mended = new Set<Session>();
  for (const first of sessions.values()) {
    // The session and its spawners, up to one that is already mended or that closes a cycle.
    const line = new Set<Session>();
    let above: Session | undefined = first;
    while (above && !mended.has(above) && !line.has(above)) {
      line.add(above);
      above = sessions.get(above.spawner_id ?? NaN);
    }
    if (above && line.has(above)) above = undefined;
    for (const session of [...line].reverse()) {
      const root = above && session.root_id !== session.id ? above.root_id : session.id;
      const spawner = above?.id ?? null;
      if (root !== session.root_id || spawner !== session.spawner_id)
        ledger.run('UPDATE sessions SET root_id = ?, spawner_id = ? WHERE id = ?', root, spawner, session.id);
      session.root_id = root;
      mended.add(session);
      above = session;
    }
  }
  // What belonged to a root that is now inside another lineage passes to that lineage.
  for (const { table, column } of references.filter(({ target }) => target === 'roots')) {
    ledger.run(
      `UPDATE OR IGNORE ${table} SET ${column} = former.root_id FROM sessions AS former
       WHERE former.id = ${table}.${column} AND former.root_id <> former.id`,
    );
  }
  ledger.run('DELETE FROM roots WHERE id IN (SELECT id FROM sessions WHERE root_id <> id)');
}
