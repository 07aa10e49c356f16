/** Why a change happened, as far as recorded links say. Nothing is guessed from time or order. */
import type { CallRecord, Origin } from '../../model/session';
import { formatTime } from '../../model/time';
import type { Ledger } from '../database/ledger';
import { sessionById, subtreeOf } from '../database/session-rows';
import { callsOf, type ContextChange, contextChangesFrom } from './activity';
import { IS_DISOWNED, originById } from './receipts';
import { type EarlierWork, type Work, workBefore, workInLegacyParent } from './turn-causes';

/** One entry in the answer to "why did this change", which lists them from the first cause down to the change. */
export type Cause =
  | { kind: 'prompt'; origin: Origin; prompt: string; time: string }
  /** `spawned` is the session that the call started, and `continued` the one that it told to go on. */
  | { kind: 'call'; origin: Origin; call: CallRecord; spawned: Origin | null; continued: Origin | null }
  /** The session was told that background work, which the entries before this one started, had ended. */
  | { kind: 'notification'; origin: Origin; time: string }
  | { kind: 'context'; change: ContextChange }
  /** An event that is shown only by its type, because no more is kept or this lineage may not read more. */
  | { kind: 'event'; type: string; time: string }
  /** A `parentEventId` that names an event we do not have. */
  | { kind: 'not-received'; eventId: string }
  /** The session's prompts and calls were erased with it. */
  | { kind: 'deleted'; origin: Origin };

/** A producer may chain every event to the one before it, and only the nearest parents say anything about a change. */
const MOST_PARENTS = 20;

/** Something in one session whose causes are wanted: the change itself, or a call that led to a later turn. */
interface Effect {
  session: number | null;
  event: number | null;
  call: number | null;
  turn: number | null;
  /** The session that the call started or told to go on. */
  led?: { link: EarlierWork['link']; to: Origin };
}

interface ParentEvent {
  wanted: string;
  id: number | null;
  type: string;
  time: number;
  session: number | null;
  call: number | null;
  turn: number | null;
}

export interface Causes {
  /** From the prompt of the reading session down to the call that made the change. */
  causes: Cause[];
  /** What led to that in other lineages, if the reader is a root that another session started. For the person only. */
  inLegacyParents: Cause[];
}

/** `reader` may not see its ancestors, so `causes` stop there. The caller has checked that it may read the receipt. */
export function causesOf(ledger: Ledger, receipt: number, reader: number | null): Causes {
  const change = ledger.get<Effect>(
    `SELECT iif(attribution NOTNULL, session_id, NULL) AS session, iif(witness_id IS NULL, event_id, NULL) AS event,
       call_id AS call, turn_id AS turn FROM receipts WHERE id = ? AND NOT ${IS_DISOWNED}`,
    receipt,
  );
  const seen = new Set<string>();
  const own = causesWithin(ledger, change, reader, seen);
  const inLegacyParents: Cause[] = [];
  for (let { first } = own; first;) {
    const earlier = workInLegacyParent(ledger, first);
    if (!earlier || seen.has(keyOf(earlier))) break;
    const effect = effectOf(ledger, earlier, originById(ledger, first.session));
    const found = causesWithin(ledger, effect, sessionById(ledger, earlier.session).root_id, seen);
    // The spawning call is now shown in full, so the bare event that stood for it goes.
    const later = inLegacyParents.length > 0 ? inLegacyParents : own.causes;
    if (earlier.call !== null && later[0]?.kind === 'event' && later[0].type === 'tool.before') later.shift();
    inLegacyParents.unshift(...found.causes);
    first = found.first;
  }
  return { causes: own.causes, inLegacyParents };
}

const keyOf = ({ session, turn }: Work): string => `${session} ${turn}`;

/** Walks back as far as `reader` may read. `first` is where that ends. `seen` keeps ids from leading in a circle. */
function causesWithin(
  ledger: Ledger,
  start: Effect | undefined,
  reader: number | null,
  seen: Set<string>,
): { causes: Cause[]; first?: Work } {
  const readable = new Set(reader === null ? [] : subtreeOf(ledger, reader));
  const nearestFirst: Cause[][] = [];
  let first: Work | undefined;
  for (let effect = start; effect;) {
    const { session } = effect;
    if (session === null) return { causes: causesWithinSession(ledger, effect, null).causes };
    const origin = originById(ledger, session);
    const { causes, turn } = origin.deletedAt
      ? { causes: [{ kind: 'deleted' as const, origin }], turn: null }
      : causesWithinSession(ledger, effect, origin);
    nearestFirst.push(causes);
    first = { session, turn };
    seen.add(keyOf(first));
    const earlier = workBefore(ledger, first);
    if (!earlier || !readable.has(earlier.session) || seen.has(keyOf(earlier))) break;
    effect = effectOf(ledger, earlier, origin);
  }
  return { causes: nearestFirst.reverse().flat(), first };
}

/** A turn counts only if an identifier names it: a call that merely ran at the time may be unrelated. */
function effectOf(
  ledger: Ledger,
  { session, turn, call, link, isInferred }: EarlierWork,
  to: Origin,
): Effect {
  const [event = null] = ledger.column<number | null>(
    "SELECT min(id) FROM events WHERE session_id = ? AND call_id = ? AND type = 'tool.before'",
    session,
    call,
  );
  return { session, event, call, turn: isInferred ? null : turn, led: { link, to } };
}

function causesWithinSession(
  ledger: Ledger,
  effect: Effect,
  origin: Origin | null,
): { causes: Cause[]; turn: number | null } {
  const causes: Cause[] = [];
  const shown = new Set<string>();
  const isNew = (key: string): boolean => !shown.has(key) && Boolean(shown.add(key));
  const addContext = (event: number): void => {
    const changes = contextChangesFrom(ledger, event).filter((change) => isNew(`event ${change.event}`));
    causes.unshift(...changes.map((change) => ({ kind: 'context' as const, change })));
  };
  const addCall = (id: number | null): void => {
    if (id === null || !origin || effect.session === null || !isNew(`call ${id}`)) return;
    for (const call of callsOf(ledger, effect.session, id)) {
      const ledTo = (link: EarlierWork['link']) =>
        id === effect.call && effect.led?.link === link ? effect.led.to : null;
      causes.unshift({ kind: 'call', origin, call, spawned: ledTo('spawn'), continued: ledTo('message') });
    }
  };

  let turn = effect.turn;
  const addParents = (start: number | null): void => {
    for (const parent of parentsOf(ledger, start)) {
      if (!isNew(`parent ${parent.wanted}`)) return;
      if (parent.id === null) {
        causes.unshift({ kind: 'not-received', eventId: parent.wanted });
      } else if (!origin || parent.session !== effect.session) {
        // The call that spawned this session is left out here, because it is listed with the parent's causes.
        if (parent.type !== 'tool.before' || !origin?.edge) causes.unshift(eventCause(parent));
        return;
      } else {
        turn ??= parent.turn;
        addContext(parent.id);
        addCall(parent.call);
        if (!/^(tool\.(before|after)|turn\.start|(task|workspace)\.)/.test(parent.type))
          causes.unshift(eventCause(parent));
      }
    }
  };

  if (origin && effect.event !== null && isToolEvent(ledger, effect.event)) {
    addContext(effect.event);
    addCall(effect.call);
  }
  addParents(effect.event);
  addCall(effect.call);
  const opening = ledger.get<{
    prompt: string | null;
    cause: string | null;
    time: number;
    event: number | null;
  }>(
    `SELECT prompt, cause, started_at AS time,
       (SELECT min(id) FROM events WHERE session_id = turns.session_id AND turn_id = turns.id AND type = 'turn.start') AS event
     FROM turns WHERE id = ?`,
    turn,
  );
  if (origin && opening?.prompt)
    causes.unshift({ kind: 'prompt', origin, prompt: opening.prompt, time: formatTime(opening.time) });
  if (origin && opening?.cause === 'notification')
    causes.unshift({ kind: 'notification', origin, time: formatTime(opening.time) });
  if (origin) addParents(opening?.event ?? null);
  return { causes, turn };
}

const eventCause = ({ type, time }: ParentEvent): Cause => ({ kind: 'event', type, time: formatTime(time) });

const isToolEvent = (ledger: Ledger, event: number): boolean =>
  ledger.get("SELECT 1 FROM events WHERE id = ? AND type GLOB 'tool.*'", event) !== undefined;

/** The event's chain of parents, nearest first. The last has no `id` if that event never arrived. */
function* parentsOf(ledger: Ledger, start: number | null): Generator<ParentEvent> {
  let event = start;
  for (let count = 0; event !== null && count < MOST_PARENTS; count++) {
    const parent = ledger.get<ParentEvent>(
      `SELECT child.parent AS wanted, up.id, up.type, up.time, up.session_id AS session, up.call_id AS call, up.turn_id AS turn
       FROM events child LEFT JOIN events up ON up.source_id = child.source_id AND up.native_id = child.parent
       WHERE child.id = ? AND child.parent NOTNULL`,
      event,
    );
    if (parent) yield parent;
    event = parent?.id ?? null;
  }
}
