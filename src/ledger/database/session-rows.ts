/** Finds and creates rows of the `sessions` table, and walks from a session to its ancestors and descendants. */
import { hash } from 'node:crypto';
import type { Edge } from '../../model/session';
import type { Ledger } from './ledger';

/** A session as events name it. `source` is a row id of `sources`. */
export interface SessionKey {
  source: number;
  session: string;
  /** The subagent's id, or empty for the session's own agent. */
  agent: string;
}

export interface SessionRow {
  id: number;
  root_id: number;
  spawner_id: number | null;
  edge: Edge | null;
  /**
   * Whether the session's creation was recorded. `assumed`: a subagent that is placed under its main session until an
   * event names its direct parent.
   */
  creation: 'unseen' | 'assumed' | 'seen';
  native_agent: string;
  started_at: number;
  fork: number;
}

const COLUMNS = 'id, root_id, spawner_id, edge, creation, native_agent, started_at, fork';

/** The key of the main session that a subagent belongs to. */
export const mainOf = (key: SessionKey): SessionKey => ({ ...key, agent: '' });

export function sourceId(ledger: Ledger, uri: string): number {
  return ledger.oncePerWrite(
    `source ${uri}`,
    () =>
      ledger.column<number>('SELECT id FROM sources WHERE uri = ?', uri)[0] ??
      ledger.insert('INSERT INTO sources (uri) VALUES (?)', uri),
  );
}

export function sessionById(ledger: Ledger, id: number): SessionRow {
  const row = ledger.get<SessionRow>(`SELECT ${COLUMNS} FROM sessions WHERE id = ?`, id);
  if (!row) throw new Error(`Session row ${id} is missing.`);
  return row;
}

/** Without the unary plus, SQLite would plan the statement anew for each value, to see if the partial index fits. */
export function findSessionId(ledger: Ledger, { session, agent, source }: SessionKey): number | undefined {
  const byNativeIds =
    'SELECT id FROM sessions WHERE native_session = ? AND native_agent = +? AND source_id = ?';
  return (
    ledger.column<number>(byNativeIds, session, agent, source)[0] ??
    ledger.column<number>(`${byNativeIds} AND own_agent = ?`, session, '', source, agent)[0]
  );
}

export function findSession(ledger: Ledger, key: SessionKey): SessionRow | undefined {
  const id = findSessionId(ledger, key);
  return id === undefined ? undefined : sessionById(ledger, id);
}

/** A hash of the session's source and ids, which is the same in every store. Tombstones are keyed by it. */
export function identityOf(ledger: Ledger, key: SessionKey): string {
  const [source] = ledger.column<string>('SELECT uri FROM sources WHERE id = ?', key.source);
  return hash('sha256', JSON.stringify([source, key.session, key.agent]));
}

export function deletionTime(ledger: Ledger, key: SessionKey): number | undefined {
  return ledger.column<number>(
    'SELECT deleted_at FROM tombstones WHERE identity = ?',
    identityOf(ledger, key),
  )[0];
}

/** Adds a session as its own legacy root. `record/lineage.ts` places it once its creation is seen. */
export function insertSession(ledger: Ledger, key: SessionKey, time: number): SessionRow {
  // The public id is the same in every store. It changes after a deletion, since receipts may still name the old one.
  const publicId = hash('sha256', `${identityOf(ledger, key)}${deletionTime(ledger, key) ?? ''}`).slice(
    0,
    16,
  );
  const id = ledger.number("SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence WHERE name = 'sessions'");
  const values = { ...key, id, publicId, time, activity: Math.min(time, ledger.now()), now: ledger.now() };
  ledger.run(
    "INSERT INTO roots (id, mode, last_activity, recorded_at) VALUES (@id, 'legacy', @activity, @now)",
    values,
  );
  ledger.run(
    `INSERT INTO sessions (id, public_id, root_id, creation, source_id, native_session, native_agent,
                           state, started_at, last_activity)
     VALUES (@id, @publicId, @id, 'unseen', @source, @session, @agent, iif(@agent = '', 'idle', 'running'), @time, @activity)`,
    values,
  );
  return sessionById(ledger, id);
}

/** The session and its descendants within its lineage, deleted ones included. */
export function subtreeOf(ledger: Ledger, id: number): number[] {
  return ledger.column<number>(
    `WITH RECURSIVE subtree (id) AS (
       SELECT ? UNION ALL
       SELECT child.id FROM sessions child JOIN subtree ON child.spawner_id = subtree.id WHERE child.root_id <> child.id)
     SELECT id FROM subtree`,
    id,
  );
}

/** The session, then each spawner above it, across legacy parents too. */
export function ancestryOf(ledger: Ledger, id: number): number[] {
  return ledger.column<number>(
    `WITH RECURSIVE line (id) AS (
       SELECT ? UNION ALL
       SELECT spawner_id FROM sessions JOIN line USING (id) WHERE spawner_id IS NOT NULL)
     SELECT id FROM line`,
    id,
  );
}

/** Marks what is cached about the session's lineage as stale. */
export function touchRoot(ledger: Ledger, session: number): void {
  ledger.oncePerWrite(`touch ${session}`, () =>
    ledger.run(
      'UPDATE roots SET revision = revision + 1 WHERE id = (SELECT root_id FROM sessions WHERE id = ?)',
      session,
    ),
  );
}
