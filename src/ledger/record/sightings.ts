/** The facts about one path from which `attribution.ts` decides who made each change. */
import type { NamedWrite } from '../../model/command-words';
import type { StoredSides } from '../contents/stored-sides';

export interface Span {
  since: number;
  time: number;
}

export const overlap = (a: Span, b: Span): boolean => a.since < b.time && b.since < a.time;

/** The path was `before` at `since` and `after` at `time`. */
export type Piece = Span & StoredSides;

/** Who may have made a change. The session is null for a person. */
export interface Actor {
  session: number | null;
  turn: number | null;
  call: number | null;
}

export interface Sighting extends Piece, Actor {
  claim: 'exact' | 'observed' | 'person';
  /** Its agent writes by saving in the editor. */
  throughEditor: boolean;
  /** When `after` was written, if the file system could tell. */
  writtenAt: number | null;
}

export interface CallSpan extends Span, Actor {
  session: number;
  call: number;
}

export interface Facts {
  /** In order of `time`, with ties in an order that does not depend on arrival. */
  sightings: readonly Sighting[];
  /** The calls that could write to the path during their span, and have not told us whether they did. */
  blindCalls: readonly CallSpan[];
  /** The calls that watched the path from their start to their end, as this one did. */
  watchingBeside(call: number | null): readonly CallSpan[];
  /** Whether the call started the session or one of its ancestors. */
  started(call: number | null, session: number | null): boolean;
  /** Whether the call's command provably writes no file. */
  onlyReads(call: number | null): boolean;
  /** Each place where the call's command names the path as something it writes. */
  namedWrites(call: number | null): readonly Pick<NamedWrite, 'effect' | 'timing'>[];
}
