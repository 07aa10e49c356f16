import type { Ledger } from '../../../src/ledger/database/ledger';

/** References that the schema does not declare as foreign keys. */
const REFERENCES = {
  roots: { id: 'sessions' },
  receipts: { turn_id: 'turns', call_id: 'calls', event_id: 'events', twin_event_id: 'events' },
  observations: { turn_id: 'turns', call_id: 'calls', event_id: 'events' },
  events: { turn_id: 'turns', call_id: 'calls' },
  calls: { turn_id: 'turns' },
  context_changes: { session_id: 'sessions' },
};

const HELD = ['receipts', 'observations']
  .flatMap((table) => ['before', 'after'].map((side) => `SELECT ${side}_content AS id FROM ${table}`))
  .join(' UNION ');
const LISTED = 'SELECT value AS id, count(*) AS uses FROM contents, json_each(chunks) GROUP BY value';

const FAULTS = {
  'foreign keys': 'SELECT * FROM pragma_foreign_key_check',
  'contents that nothing holds': `SELECT id FROM contents EXCEPT SELECT id FROM (${HELD})`,
  'chunks that are missing or miscounted': `${LISTED} EXCEPT SELECT id, uses FROM chunks`,
  'chunks that no content lists': `SELECT id, uses FROM chunks EXCEPT ${LISTED}`,
  "children outside their parent's root": `SELECT 1 FROM sessions child LEFT JOIN sessions up ON up.id = child.spawner_id
    WHERE child.root_id <> child.id AND up.root_id IS NOT child.root_id`,
  'roots that are inside another': 'SELECT 1 FROM roots JOIN sessions USING (id) WHERE root_id <> id',
  ...Object.fromEntries(
    Object.entries(REFERENCES).flatMap(([table, columns]) =>
      Object.entries(columns).map(([column, target]) => [
        `${table}.${column}`,
        `SELECT 1 FROM ${table} WHERE ${column} NOTNULL AND ${column} NOT IN (SELECT id FROM ${target})`,
      ]),
    ),
  ),
};

/** Names each kind of row that points at nothing, or that nothing points at. */
export function danglingReferences(ledger: Ledger): string[] {
  return Object.keys(FAULTS).filter((name) => ledger.get(FAULTS[name]) !== undefined);
}
