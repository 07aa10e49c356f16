/** What led to a turn. Everything that names the prompt behind a change walks back by these steps. */
import type { Ledger } from '../database/ledger';
import { sessionById } from '../database/session-rows';
import { possibleSpawningCalls, spawningCalls } from './spawning-calls';

/** A turn of a session, or its work outside any turn that we know. */
export interface Work {
  session: number;
  turn: number | null;
}

export interface EarlierWork extends Work {
  /** `spawn` started the session, `message` told it to go on, and `notification` said that background work had ended. */
  link: 'spawn' | 'message' | 'notification';
  /** Null unless an identifier names exactly one call. */
  call: number | null;
  /** No identifier names the turn. It is that of all the calls that were running when the session began. */
  isInferred?: boolean;
}

interface CallRow extends Work {
  call: number;
}

interface TurnRow {
  native_id: string;
  cause: EarlierWork['link'] | 'unknown' | null;
  cause_key: string | null;
}

const CALLS_IN_LINEAGE = `SELECT calls.id AS call, calls.session_id AS session, calls.turn_id AS turn
  FROM sessions own JOIN sessions caller ON caller.root_id = own.root_id JOIN calls ON calls.session_id = caller.id
  WHERE own.id = @session`;

/** Undefined for a person's prompt, and where the cause is not known. It never leaves the session's lineage. */
export function workBefore(ledger: Ledger, work: Work): EarlierWork | undefined {
  const turn = turnRowOf(ledger, work);
  switch (turn?.cause) {
    case 'spawn':
      return spawnOf(ledger, work.session);
    case 'message':
      return senderOf(ledger, work, turn.cause_key, (ids) => callsById(ledger, work.session, ids));
    case 'notification':
      return backgroundWorkOf(ledger, work.session, turn.cause_key?.split('\n') ?? []);
    case 'unknown':
      return undefined;
    default:
      return undeclaredCause(ledger, work, turn);
  }
}

/**
 * The same step from a root to the session that started it, as from an imported subagent. That is another lineage, so only
 * the person may take this step, and only where an identifier names the call.
 */
export function workInLegacyParent(ledger: Ledger, work: Work): EarlierWork | undefined {
  const { id, root_id, spawner_id } = sessionById(ledger, work.session);
  if (id !== root_id || spawner_id === null) return undefined;
  const turn = turnRowOf(ledger, work);
  const anyCalls = (ids: number[]): CallRow[] => anyCallsById(ledger, ids);
  if (turn?.cause === 'message') return senderOf(ledger, work, turn.cause_key, anyCalls);
  const isForSpawn = turn?.cause ? turn.cause === 'spawn' : !wasContinued(ledger, work);
  return isForSpawn && isSpawnNamed(ledger, id)
    ? commonWork(anyCalls(spawningCalls(ledger, id)), 'spawn')
    : undefined;
}

const turnRowOf = (ledger: Ledger, { turn }: Work): TurnRow | undefined =>
  ledger.get<TurnRow>('SELECT native_id, cause, cause_key FROM turns WHERE id = ?', turn);

const isSpawnNamed = (ledger: Ledger, session: number): boolean =>
  ledger.get('SELECT 1 FROM sessions WHERE id = ? AND spawn_call NOTNULL', session) !== undefined;

/** Several calls still tell the turn, if they all belong to one. */
function commonWork(calls: CallRow[], link: EarlierWork['link']): EarlierWork | undefined {
  const [first] = calls;
  if (!first || calls.some(({ session, turn }) => session !== first.session || turn !== first.turn))
    return undefined;
  return { ...first, link, call: calls.length === 1 ? first.call : null };
}

const callsById = (ledger: Ledger, session: number, ids: number[]): CallRow[] =>
  anyCallsById(ledger, ids).filter(
    (call) => sessionById(ledger, call.session).root_id === sessionById(ledger, session).root_id,
  );

const anyCallsById = (ledger: Ledger, ids: number[]): CallRow[] =>
  ids.flatMap((id) =>
    ledger.all<CallRow>(
      'SELECT id AS call, session_id AS session, turn_id AS turn FROM calls WHERE id = ?',
      id,
    ),
  );

/** Undefined for a root, which may not read its legacy parent's evidence. */
function spawnOf(ledger: Ledger, session: number): EarlierWork | undefined {
  const { id, root_id, spawner_id } = sessionById(ledger, session);
  if (id === root_id || spawner_id === null) return undefined;
  const found = commonWork(callsById(ledger, session, possibleSpawningCalls(ledger, session)), 'spawn');
  if (!found) return { session: spawner_id, turn: null, call: null, link: 'spawn' };
  return isSpawnNamed(ledger, session) ? found : { ...found, call: null, isInferred: true };
}

/** Messages arrive in the order in which they were sent, so equal ones pair up as long as none is missing. */
function senderOf(
  ledger: Ledger,
  { turn }: Work,
  key: string | null,
  readable: (calls: number[]) => CallRow[],
): EarlierWork | undefined {
  const sent = ledger.column<number>(
    'SELECT id FROM calls WHERE message_key = ? ORDER BY started_at, id',
    key,
  );
  const calls = readable(sent);
  const turns = ledger.column<number>(
    "SELECT id FROM turns WHERE cause = 'message' AND cause_key = ? ORDER BY started_at, id",
    key,
  );
  if (calls.length < turns.length) return undefined;
  const place = turns.indexOf(turn ?? 0);
  return commonWork(calls.length === turns.length ? calls.slice(place, place + 1) : calls, 'message');
}

function backgroundWorkOf(ledger: Ledger, session: number, ids: string[]): EarlierWork | undefined {
  const calls = ids.flatMap((id) =>
    ledger.all<CallRow>(
      `${CALLS_IN_LINEAGE} AND caller.native_session = own.native_session AND calls.native_id = @id`,
      { session, id },
    ),
  );
  if (calls.length !== ids.length) return undefined;
  const common = commonWork(calls, 'notification');
  if (common || calls.length === 0) return common;
  // Calls of different turns may still all have been made for one prompt.
  const [first, ...others] = calls.map((call) => promptedWork(ledger, call));
  const agree = first && others.every(({ turn }) => turn === first.turn);
  return agree ? { ...first, call: null, link: 'notification' } : undefined;
}

/** Goes back past notifications of a single call each, which keeps the cost of one step bounded by one walk. */
function promptedWork(ledger: Ledger, start: Work): Work {
  const seen = new Set<number | null>();
  let { session, turn } = start;
  while (!seen.has(turn)) {
    seen.add(turn);
    const [id] = ledger.column<string>(
      "SELECT cause_key FROM turns WHERE id = ? AND cause = 'notification' AND NOT instr(cause_key, char(10))",
      turn,
    );
    const earlier = id === undefined ? undefined : backgroundWorkOf(ledger, session, [id]);
    if (earlier) ({ session, turn } = earlier);
  }
  return { session, turn };
}

/** For an agent that does not say why a subagent's turn began. */
function undeclaredCause(ledger: Ledger, work: Work, turn: TurnRow | undefined): EarlierWork | undefined {
  const spawn = spawnOf(ledger, work.session);
  if (!spawn) return undefined;
  const opener = commonWork(callsById(ledger, work.session, openingCalls(ledger, work)), 'message');
  if (opener && (opener.call === null || opener.call !== spawn.call)) return opener;
  if (opener && spawn.turn !== null) return spawn;

  const shared = turn && sharedTurn(ledger, work.session, turn.native_id);
  if (!shared) return opener || !wasContinued(ledger, work) ? spawn : undefined;
  if (spawn.turn === null) return spawn.session === shared.session ? { ...spawn, ...shared } : spawn;
  const [spawnedIn] = ledger.column<string>('SELECT native_id FROM turns WHERE id = ?', spawn.turn);
  if (spawnedIn === turn.native_id) return { ...spawn, isInferred: false };
  return { ...shared, call: null, link: 'message' };
}

/** The calls of other sessions that the turn's start names as its parent event. */
function openingCalls(ledger: Ledger, { turn }: Work): number[] {
  return ledger.column<number>(
    `SELECT DISTINCT up.call_id FROM events own JOIN events up ON up.source_id = own.source_id AND up.native_id = own.parent
     WHERE own.turn_id = ? AND own.type = 'turn.start' AND own.parent NOTNULL
       AND up.type = 'tool.before' AND up.session_id <> own.session_id`,
    turn,
  );
}

/** A subagent often reports under the turn id of the prompt that it works for. This is the nearest ancestor's with it. */
function sharedTurn(ledger: Ledger, session: number, nativeId: string): Work | undefined {
  return ledger.get<Work>(
    `WITH RECURSIVE above (id, depth) AS (
       SELECT @session, 0 UNION ALL
       SELECT spawner_id, depth + 1 FROM above JOIN sessions USING (id) WHERE root_id <> id AND edge = 'task_spawn')
     SELECT session_id AS session, turns.id AS turn FROM above JOIN turns ON session_id = above.id
     WHERE depth > 0 AND native_id = @nativeId ORDER BY depth LIMIT 1`,
    { session, nativeId },
  );
}

/** Whether a subagent's work may be for something that it was told after its start. */
function wasContinued(ledger: Ledger, { session, turn }: Work): boolean {
  if (sessionById(ledger, session).edge !== 'task_spawn') return false;
  const found =
    turn === null
      ? ledger.get("SELECT 1 FROM turns WHERE session_id = ? AND cause = 'message'", session)
      : ledger.get(
          `SELECT 1 FROM turns own JOIN turns earlier USING (session_id)
           WHERE own.id = ? AND own.prompt NOTNULL AND earlier.prompt NOTNULL AND earlier.started_at < own.started_at`,
          turn,
        );
  return found !== undefined;
}
