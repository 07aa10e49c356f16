/** The only code that gives a session its root, its edge or its mode. */
import type { Edge } from '../../model/session';
import type { Ledger } from '../database/ledger';
import {
  ancestryOf,
  deletionTime,
  findSession,
  findSessionId,
  insertSession,
  mainOf,
  sessionById,
  type SessionKey,
  type SessionRow,
  subtreeOf,
  touchRoot,
} from '../database/session-rows';

export interface Spawn {
  parent: number;
  edge: Edge;
  /** The agent's id for the spawning call, if an event names it. */
  call: string | null;
}

/** Finds the session or adds it. A subagent's first live event counts as its spawn. */
export function findOrCreateSession(ledger: Ledger, key: SessionKey, time: number, live: boolean): number {
  const known = findSessionId(ledger, key);
  if (known !== undefined) return known;
  if (key.agent === '') return insertSession(ledger, key, time).id;
  const main = findOrCreateSession(ledger, mainOf(key), time, live);
  const subagent = insertSession(ledger, key, time);
  if (!live) {
    ledger.run("UPDATE sessions SET spawner_id = ?, edge = 'task_spawn' WHERE id = ?", main, subagent.id);
  } else if (deletionTime(ledger, key) === undefined) {
    placeUnderParent(ledger, subagent, { parent: main, edge: 'task_spawn', call: null }, 'assumed');
  }
  return subagent.id;
}

/** Records that the session was created without a parent. Only its first creation record counts. */
export function recordCreation(ledger: Ledger, id: number): void {
  if (ledger.run("UPDATE sessions SET creation = 'seen' WHERE id = ? AND creation = 'unseen'", id) === 0)
    return;
  makeFullRoot(ledger, sessionById(ledger, id));
  adoptChildren(ledger, id);
}

/** Whether an event that names a parent can still place the session under it. A fork never gets a parent. */
export function awaitsParent({ creation, native_agent, fork }: SessionRow): boolean {
  // A subagent is `unseen` only if it was imported or once deleted, and no lineage is rebuilt for those.
  return creation === 'assumed' || (creation === 'unseen' && native_agent === '' && !fork);
}

/** Places a session under its parent. If it is already placed for good, this can only add the spawning call. */
export function recordSpawn(ledger: Ledger, id: number, spawn: Spawn, time: number): void {
  if (!awaitsParent(sessionById(ledger, id))) {
    nameSpawningCall(ledger, id, spawn);
    return;
  }
  if (ancestryOf(ledger, spawn.parent).includes(id)) return;
  // A late spawn record may move the start back. The start decides whether the spawn falls in the parent's epoch.
  ledger.run('UPDATE sessions SET started_at = min(started_at, ?) WHERE id = ?', time, id);
  placeUnderParent(ledger, sessionById(ledger, id), spawn, 'seen');
  adoptChildren(ledger, id);
}

export function nameSpawningCall(ledger: Ledger, id: number, { parent, call }: Omit<Spawn, 'edge'>): void {
  ledger.run(
    `UPDATE sessions SET spawn_call = @call
     WHERE id = @id AND creation = 'seen' AND spawner_id = @parent AND spawn_call IS NULL AND @call NOTNULL`,
    { id, parent, call },
  );
}

/**
 * Says who started an imported subagent, which stays a root of its own. `parent` is null if that session is deleted
 * or unknown. A subagent that was recorded live keeps its place.
 */
export function nameLegacyParent(
  ledger: Ledger,
  id: number,
  parent: number | null,
  call: string | null,
): void {
  if (parent !== null && ancestryOf(ledger, parent).includes(id)) return;
  const changed = ledger.run(
    `UPDATE sessions SET spawner_id = @parent, spawn_call = @call
     WHERE id = @id AND root_id = id AND creation = 'unseen' AND native_agent <> ''
       AND (spawner_id, spawn_call) IS NOT (@parent, @call)`,
    { id, parent, call },
  );
  if (changed) touchRoot(ledger, id);
}

export function wouldCloseCycle(ledger: Ledger, child: SessionKey, parent: SessionKey): boolean {
  if (child.source === parent.source && child.session === parent.session) {
    if (child.agent === parent.agent || child.agent === '') return true;
  }
  const known = findSession(ledger, child);
  const above = findSession(ledger, parent) ?? findSession(ledger, mainOf(parent));
  return known !== undefined && above !== undefined && ancestryOf(ledger, above.id).includes(known.id);
}

/** A legacy root's first tracked change makes it `partial` from `time` on. Any other session is left as it is. */
export function openEpoch(ledger: Ledger, session: number, time: number): void {
  ledger.oncePerWrite(`epoch ${session}`, () =>
    ledger.run(
      "UPDATE roots SET mode = 'partial', epoch_start = ? WHERE id = ? AND mode = 'legacy'",
      time,
      session,
    ),
  );
}

/**
 * The agent that `session.start` names is the session itself, not a subagent. If earlier events made a subagent row for
 * it, that row is merged into the session.
 */
export function recordOwnAgent(ledger: Ledger, key: SessionKey, id: number): void {
  if (ledger.run('UPDATE sessions SET own_agent = ? WHERE id = ? AND own_agent IS NULL', key.agent, id) === 0)
    return;
  const falseSubagent = findSession(ledger, key);
  if (!falseSubagent || falseSubagent.id === id) return;
  // A constraint requires an edge on every row that is not a root, and this row may have none.
  ledger.run("UPDATE sessions SET edge = 'task_spawn' WHERE id = ?", falseSubagent.id);
  moveSubtree(ledger, falseSubagent, sessionById(ledger, id).root_id);
  const ids = { id, mistaken: falseSubagent.id };
  const tables = [
    'events',
    'context_changes',
    'receipts',
    'observations',
    'disownments',
    'places',
    'turns',
    'calls',
  ];
  for (const table of tables) {
    ledger.run(`UPDATE OR IGNORE ${table} SET session_id = @id WHERE session_id = @mistaken`, ids);
  }
  ledger.run('UPDATE sessions SET spawner_id = @id WHERE spawner_id = @mistaken', ids);
  ledger.run(
    `UPDATE sessions SET (title, title_source, titled_at) =
       (SELECT title, title_source, titled_at FROM sessions WHERE id = @mistaken) WHERE id = @id AND title IS NULL`,
    ids,
  );
  ledger.run('UPDATE receipts SET witness_id = @id WHERE witness_id = @mistaken', ids);
  ledger.run('DELETE FROM sessions WHERE id = ?', falseSubagent.id);
  const [firstChange = null] = ledger.column<number | null>(
    'SELECT min(since) FROM receipts WHERE session_id = ? AND attribution NOTNULL AND NOT imported AND witness_id IS NULL',
    id,
  );
  if (firstChange !== null) openEpoch(ledger, id, firstChange);
}

/** The session joins its parent's lineage, unless the parent was still legacy at its start: then it is a full root. */
function placeUnderParent(
  ledger: Ledger,
  session: SessionRow,
  spawn: Spawn,
  creation: SessionRow['creation'],
): void {
  ledger.run(
    'UPDATE sessions SET spawner_id = @parent, edge = @edge, spawn_call = @call, creation = @creation WHERE id = @id',
    { ...spawn, creation, id: session.id },
  );
  const [root] = ledger.column<number>(
    `SELECT roots.id FROM sessions JOIN roots ON roots.id = root_id
     WHERE sessions.id = ? AND (mode = 'full' OR epoch_start <= ? OR (mode = 'partial' AND roots.id <> sessions.id))`,
    spawn.parent,
    session.started_at,
  );
  if (root === undefined) makeFullRoot(ledger, session);
  else moveSubtree(ledger, session, root);
}

/** Moves into the session's lineage the children that became roots only because its creation had not arrived. */
function adoptChildren(ledger: Ledger, id: number): void {
  const root = sessionById(ledger, id).root_id;
  const children = ledger.column<number>(
    "SELECT id FROM sessions WHERE spawner_id = ? AND root_id = id AND creation <> 'unseen'",
    id,
  );
  for (const child of children) moveSubtree(ledger, sessionById(ledger, child), root);
}

function makeFullRoot(ledger: Ledger, session: SessionRow): void {
  ledger.run(
    `INSERT INTO roots (id, mode, last_activity, recorded_at)
     SELECT id, 'full', last_activity, ? FROM sessions WHERE id = ?
     ON CONFLICT DO UPDATE SET mode = 'full', epoch_start = NULL`,
    ledger.now(),
    session.id,
  );
  moveSubtree(ledger, session, session.id);
}

function moveSubtree(ledger: Ledger, session: SessionRow, root: number): void {
  if (session.root_id === root) return;
  touchRoot(ledger, session.id);
  const members = JSON.stringify(subtreeOf(ledger, session.id));
  ledger.run('UPDATE sessions SET root_id = ? WHERE id IN (SELECT value FROM json_each(?))', root, members);
  ledger.run(
    `UPDATE roots SET last_activity = max(roots.last_activity, old.last_activity),
       pinned = max(roots.pinned, old.pinned), revision = roots.revision + 1
     FROM roots AS old WHERE roots.id = ? AND old.id = ?`,
    root,
    session.root_id,
  );
  if (session.root_id !== session.id) return;
  // The reverts would be deleted with the old root, and could then not be undone.
  ledger.run('UPDATE reverts SET root_id = ? WHERE root_id = ?', root, session.id);
  ledger.run('DELETE FROM roots WHERE id = ?', session.id);
}
