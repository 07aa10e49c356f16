import { Refusal } from '../../model/refusal';
import type { Edge, Mode, SessionRecord } from '../../model/session';
import { formatOptionalTime, formatTime } from '../../model/time';
import type { Ledger } from '../database/ledger';

/** A session that is silent for this long no longer counts as running, because its agent may have been killed. */
export const SILENCE_MS = 30 * 60 * 1000;

/** SQL for the title to show. The query must alias the `sessions` table as `s`. */
export const TITLE = `coalesce(s.title, CASE WHEN s.deleted_at NOTNULL THEN 'Deleted session'
  WHEN s.native_agent <> '' THEN 'Subagent' ELSE 'Untitled session' END)`;

const SELECT = `
  SELECT s.public_id, s.native_session, s.native_agent, uri, ${TITLE} AS title, s.root_id = s.id AS is_root,
    coalesce(s.harness, main.harness) AS harness, root.public_id AS root, spawner.public_id AS spawner, s.edge,
    mode, epoch_start, pinned, s.fork, origin.public_id AS forked_from, s.cwd, s.state, s.started_at, s.last_activity,
    (SELECT branch FROM checkouts WHERE session_id = s.id
       ORDER BY substr(s.cwd, 1, length(top)) = top DESC, time DESC LIMIT 1) AS branch,
    main.state = 'ended' AND main.state_at >= s.last_activity AS main_ended,
    (WITH RECURSIVE line (id, root_id, spawner_id, archived_at) AS (
       SELECT s.id, s.root_id, s.spawner_id, s.archived_at UNION ALL
       SELECT up.id, up.root_id, up.spawner_id, up.archived_at FROM line JOIN sessions up ON up.id = line.spawner_id
       WHERE line.id <> line.root_id AND line.archived_at IS NULL)
     SELECT count(archived_at) FROM line) AS archived
  FROM sessions s
  JOIN sources ON sources.id = s.source_id
  JOIN roots ON roots.id = s.root_id
  JOIN sessions root ON root.id = s.root_id
  LEFT JOIN sessions spawner ON spawner.id = s.spawner_id AND spawner.deleted_at IS NULL
  LEFT JOIN sessions main ON (main.native_session, main.native_agent, main.source_id) = (s.native_session, '', s.source_id)
  LEFT JOIN sessions origin ON (origin.native_session, origin.native_agent, origin.source_id) = (s.forked_from, '', s.source_id)
    AND origin.id <> s.id`;

interface SessionRecordRow {
  public_id: string;
  native_session: string;
  native_agent: string;
  uri: string;
  title: string;
  is_root: number;
  harness: string | null;
  root: string;
  spawner: string | null;
  edge: Edge | null;
  mode: Mode;
  epoch_start: number | null;
  pinned: number;
  fork: number;
  forked_from: string | null;
  cwd: string | null;
  branch: string | null;
  state: SessionRecord['state'];
  main_ended: number | null;
  started_at: number;
  last_activity: number;
  archived: number;
}

function stateOf(row: SessionRecordRow, now: number): SessionRecord['state'] {
  // A subagent has no end event of its own. It has ended once its turn or its main session has.
  if (row.native_agent !== '' && (row.state === 'idle' || row.main_ended)) return 'ended';
  return row.state === 'running' && now - row.last_activity > SILENCE_MS ? 'idle' : row.state;
}

function selectSessions(ledger: Ledger, clauses: string, ...parameters: unknown[]): SessionRecord[] {
  return ledger.all<SessionRecordRow>(`${SELECT} ${clauses}`, ...parameters).map((row) => ({
    id: row.public_id,
    nativeId: row.native_agent || row.native_session,
    source: row.uri,
    title: row.title,
    root: row.root,
    parent: row.is_root ? null : row.spawner,
    edge: row.is_root ? null : row.edge,
    mode: row.mode,
    epochStart: formatOptionalTime(row.epoch_start),
    legacyParent: row.is_root ? row.spawner : null,
    forkedFrom: row.forked_from,
    archived: row.archived > 0,
    fork: row.fork === 1,
    pinned: row.pinned === 1,
    harness: row.harness,
    state: stateOf(row, ledger.now()),
    cwd: row.cwd,
    branch: row.branch,
    startedAt: formatTime(row.started_at),
    lastActivity: formatTime(row.last_activity),
  }));
}

/** Every session that is not deleted: the newest lineage first, each root before its descendants. */
export function allSessions(ledger: Ledger): SessionRecord[] {
  return selectSessions(
    ledger,
    'ORDER BY roots.last_activity DESC, roots.id DESC, is_root DESC, s.started_at, s.id',
  );
}

export function readSessionRecord(ledger: Ledger, id: number): SessionRecord {
  const [session] = selectSessions(ledger, 'WHERE s.id = ?', id);
  if (!session) throw new Refusal('That session was deleted.');
  return session;
}

/** The root and its descendants that are not deleted, archived ones included. */
export function membersOf(ledger: Ledger, root: number): SessionRecord[] {
  return selectSessions(ledger, 'WHERE s.root_id = ? ORDER BY is_root DESC, s.started_at, s.id', root);
}

/** A number that goes up whenever the root's Files Changed may have changed, for use in cache keys. */
export function rootRevision(ledger: Ledger, root: number): number {
  return ledger.number('SELECT revision FROM roots WHERE id = ?', root);
}

/** Returns the row id. `name` is tried as a public id, as the agent's own id, and as a unique prefix of a public id. */
export function resolveSession(ledger: Ledger, name: string): number {
  // The editor asks by whole ids, which mean nothing to whoever reads the message.
  const isWholeId = /^[0-9a-f]{16}$/.test(name);
  const conditions = [
    'public_id = @name',
    "(native_session = @name AND native_agent = '') OR (native_agent = @name AND native_agent <> '')",
    "public_id > @name AND public_id < @name || 'g' AND @name <> ''",
  ];
  for (const condition of conditions) {
    const found = ledger.all<{ id: number; public_id: string; deleted_at: number | null }>(
      `SELECT id, public_id, deleted_at FROM sessions WHERE ${condition} ORDER BY deleted_at NOTNULL LIMIT 6`,
      { name },
    );
    const living = found.filter((row) => row.deleted_at === null);
    if (living.length > 1) {
      throw new Refusal(
        `"${name}" fits several sessions, such as ${living.map((row) => row.public_id).join(', ')}.`,
      );
    }
    if (living[0]) return living[0].id;
    if (found[0]) throw new Refusal(`${isWholeId ? 'That session' : `The session "${name}"`} was deleted.`);
  }
  if (isWholeId) throw new Refusal('That session was deleted, or was never recorded here.');
  throw new Refusal(`No session has the id "${name}".`);
}
