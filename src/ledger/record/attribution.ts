/**
 * Who made a change, decided from what was seen of one path and when. A pure function of those facts,
 * so the order in which they reached the ledger cannot matter.
 */
import type { Attribution } from '../../model/receipt';
import { isIdentifiable, sameSide, type StoredSides } from '../contents/stored-sides';

interface Span {
  since: number;
  time: number;
}

/** The path was `before` at `since` and `after` at `time`. */
export interface Sighting extends Span, StoredSides {
  claim: 'exact' | 'observed' | 'person';
  session: number | null;
  call: number | null;
  /** Its agent writes by saving in the editor. */
  throughEditor: boolean;
  /** When `after` was written, if the file system could tell. */
  writtenAt: number | null;
}

/** A call that could write to the path during this span and has not told us whether it did. */
export interface BlindCall extends Span {
  session: number;
  call: number;
  turn: number | null;
}

/** A call that watched the path from its start to its end. */
export type WatchingCall = Omit<BlindCall, 'turn'>;

export interface Facts {
  /** In order of `time`, with ties in an order that does not depend on arrival. */
  sightings: readonly Sighting[];
  blindCalls: readonly BlindCall[];
  /** The calls that watched the path as this one did. */
  watchingBeside(call: number | null): readonly WatchingCall[];
  /** Whether the call started the session or one of its ancestors. */
  started(call: number | null, session: number | null): boolean;
}

type Piece = Span & StoredSides;

export interface Share extends Piece {
  attribution: Attribution;
  /** The change is listed under these calls too, since they will not report it themselves. */
  alsoUnder: BlindCall[];
}

const overlap = (a: Span, b: Span): boolean => a.since < b.time && b.since < a.time;

/** A file system's clock lags by up to one tick. */
const TICK_MS = 20;

const isDuring = (fileTime: number, span: Span): boolean =>
  span.since - TICK_MS <= fileTime && fileTime <= span.time + 1;

/** The part of each sighting that is its own session's work, in order. */
export function attribute(facts: Facts): Map<Sighting, Share[]> {
  const pieces = new Map<Sighting, Piece[]>();
  const neighbours = (seen: Sighting): Sighting[] =>
    facts.sightings.filter((other) => other !== seen && overlap(seen, other));
  // Edits first: what is left of them is what gets taken out of the shell calls.
  for (const seen of facts.sightings) {
    if (seen.claim === 'exact') pieces.set(seen, editPieces(seen, neighbours(seen), facts));
  }
  for (const seen of facts.sightings) {
    if (seen.claim === 'observed') pieces.set(seen, shellPieces(seen, neighbours(seen), pieces, facts));
  }
  return new Map(
    [...pieces].map(([seen, own]) => {
      const others = neighbours(seen);
      const share = (piece: Piece): Share =>
        seen.claim === 'exact'
          ? exactShare(seen, piece, others)
          : observedShare(seen, piece, others, pieces, facts);
      return [seen, own.map(share)];
    }),
  );
}

const canBeTakenOut = (step: Sighting, seen: Sighting): boolean =>
  isIdentifiable(step.before) &&
  isIdentifiable(step.after) &&
  !(step.claim === 'person' && seen.throughEditor);

const closedFirst = (other: Sighting, seen: Sighting, { sightings }: Facts): boolean =>
  sightings.indexOf(other) < sightings.indexOf(seen);

/** An edit tool writes once. Anything earlier happened while it waited. */
function editPieces(seen: Sighting, others: Sighting[], facts: Facts): Piece[] {
  const steps = others
    .filter((other) => canBeTakenOut(other, seen))
    .filter(
      (other) => other.claim === 'person' || (closedFirst(other, seen, facts) && !collide(seen, other)),
    );
  const write = takeOut(
    seen,
    steps.filter(({ claim }) => claim !== 'observed'),
  ).at(-1);
  if (!write) return [];
  // A shell call that ended on our bytes, or after someone had written over them, only saw our write.
  const sawOurWrite = (other: Sighting): boolean =>
    other.claim === 'observed' && (sameSide(other.after, write.after) || other.time > write.time);
  return takeOut(seen, outermost(steps.filter((step) => !sawOurWrite(step)))).slice(-1);
}

function shellPieces(
  seen: Sighting,
  others: Sighting[],
  edits: Map<Sighting, Piece[]>,
  facts: Facts,
): Piece[] {
  const isElsewhere = (other: Sighting): boolean =>
    other.claim !== 'observed' ||
    facts.started(seen.call, other.session) ||
    (other.session === seen.session && other.call !== seen.call && closedFirst(other, seen, facts));
  const steps = others
    .filter((other) => canBeTakenOut(other, seen) && isElsewhere(other))
    .flatMap((step) =>
      step.claim === 'exact' ? (edits.get(step) ?? []).map((piece) => ({ ...step, ...piece })) : step,
    )
    .filter((step) => overlap(seen, step))
    .sort((a, b) => a.time - b.time);
  return takeOut(seen, outermost(steps));
}

/** Edits of two sessions that the disk shows as one and the same step. */
const collide = (a: Sighting, b: Sighting): boolean =>
  b.claim === 'exact' &&
  a.session !== b.session &&
  sameSide(a.before, b.before) &&
  sameSide(a.after, b.after);

/** A shell call's sighting already covers the steps that lie within it. */
function outermost(steps: Sighting[]): Sighting[] {
  const wide = steps.filter((step) => step.claim === 'observed');
  return steps.filter((step) => !wide.some((outer) => outer.since < step.since && step.time < outer.time));
}

/** Walks from `before` to `after` and keeps the stretches that none of the steps explains. */
function takeOut(seen: Sighting, steps: Sighting[]): Piece[] {
  const pieces: Piece[] = [];
  let state = seen.before;
  let since = seen.since;
  for (const step of steps) {
    // A step that closed later had not written yet, unless we ended on its bytes.
    if (step.time > seen.time && !sameSide(step.after, seen.after)) continue;
    // Of a step that began earlier, only the result is known to lie in this stretch.
    if (step.since >= since && !sameSide(state, step.before)) {
      pieces.push({ before: state, after: step.before, since, time: step.since });
    }
    state = step.after;
    since = Math.min(step.time, seen.time);
  }
  if (!sameSide(state, seen.after)) pieces.push({ before: state, after: seen.after, since, time: seen.time });
  return pieces;
}

function exactShare(seen: Sighting, piece: Piece, others: Sighting[]): Share {
  const attribution = others.some((other) => collide(seen, other)) ? 'shared' : 'exact';
  return { ...piece, attribution, alsoUnder: [] };
}

function observedShare(
  seen: Sighting,
  piece: Piece,
  others: Sighting[],
  pieces: Map<Sighting, Piece[]>,
  facts: Facts,
): Share {
  const isRival = (other: Pick<Sighting, 'session' | 'call'>): boolean =>
    other.session !== seen.session && !facts.started(other.call, seen.session);
  const contested = others.filter(isRival).some((other) => {
    if (other.claim === 'observed') return pieces.get(other)?.some((theirs) => mayBeOneWrite(piece, theirs));
    // Somebody changed the file in this stretch, and without contents their step cannot be taken out.
    return overlap(piece, other) && !(isIdentifiable(other.before) && isIdentifiable(other.after));
  });
  // A call that saw no change may have made one and put the file back. We would have seen one half of that
  // if it was open when this stretch began or ended, and when the file was last written.
  const liesWithin = (call: Span): boolean => piece.since < call.since && call.time < piece.time;
  const writtenAt = piece.time === seen.time ? seen.writtenAt : null;
  // A time outside our own stretch comes from another clock, such as a file server's.
  const couldHaveWritten = (call: Span): boolean =>
    writtenAt === null || !isDuring(writtenAt, seen) || isDuring(writtenAt, call);
  const wasUndone = facts
    .watchingBeside(seen.call)
    .filter((call) => overlap(piece, call) && !liesWithin(call) && couldHaveWritten(call) && isRival(call))
    .some(({ call }) => !others.some((other) => other.call === call));
  const blind = facts.blindCalls.filter((call) => overlap(piece, call) && isRival(call));
  return {
    ...piece,
    attribution: contested || wasUndone || blind.length > 0 ? 'shared' : 'observed',
    alsoUnder: blind.filter(({ session }) => !others.some((other) => other.session === session)),
  };
}

/** Two overlapping calls made separate changes if one began and ended first, on the bytes the other began with. */
function mayBeOneWrite(a: Piece, b: Piece): boolean {
  const precedes = (first: Piece, second: Piece): boolean =>
    first.since < second.since && first.time < second.time && sameSide(first.after, second.before);
  return overlap(a, b) && !precedes(a, b) && !precedes(b, a);
}
