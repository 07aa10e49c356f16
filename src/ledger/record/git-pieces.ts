/**
 * The hook reports a call's change of a file in pieces, git's and the call's own, but the states between them were
 * computed and never seen. So the pieces are attributed as one change, and whatever comes of that is cut up again.
 */
import { type FileState, isSameState, type StoredSide } from '../../model/file-state';
import { withNewConflicts } from '../../text/brought-lines';
import { ChangeSplitter } from '../../text/split-change';
import { putContent, readContentById } from '../contents/contents';
import { sameSide, type StoredSides, withoutBytes } from '../contents/stored-sides';
import type { Ledger } from '../database/ledger';
import { editsCarriedBy, piecesBeforeRename, stashedDuring } from '../query/related-pieces';
import { overlap, type Piece, type Sighting } from './sightings';

/** Keeps the work linear when a long call spans many edits of one file. */
const MOST_EARLIER_STATES = 8;

export interface Labels {
  gitOperation: string | null;
  isRestored: boolean;
}

export type ReportedPiece = Sighting & Labels & { movedFrom: string | null };

export interface ReportedChange<Seen> {
  /** The last piece, with the `before` of the first. */
  whole: Seen;
  pieces: Seen[];
}

/** Joins the sightings that are pieces of one change. The changes are in the order of their last pieces. */
export function groupPieces<Seen extends Sighting>(sightings: readonly Seen[]): ReportedChange<Seen>[] {
  const changes = new Set<ReportedChange<Seen>>();
  const latest = new Map<string, ReportedChange<Seen>>();
  for (const seen of sightings) {
    const key = `${seen.call} ${seen.since} ${seen.claim}`;
    const earlier = seen.claim === 'observed' && seen.call !== null ? latest.get(key) : undefined;
    const change =
      earlier && sameSide(earlier.whole.after, seen.before) && changes.delete(earlier)
        ? { whole: { ...seen, before: earlier.whole.before }, pieces: [...earlier.pieces, seen] }
        : { whole: seen, pieces: [seen] };
    latest.set(key, change);
    changes.add(change);
  }
  // A change that ends as it began, such as a dropped stash, would vanish as a whole. Alone, it needs no joining.
  const isRound = ({ whole }: ReportedChange<Seen>): boolean => sameSide(whole.before, whole.after);
  const all = [...changes];
  return all.flatMap((change) =>
    isRound(change) && all.every((other) => isRound(other) || !overlap(other.whole, change.whole))
      ? change.pieces.map((piece) => ({ whole: piece, pieces: [piece] }))
      : change,
  );
}

/**
 * Cuts the parts of a call's change into git's pieces and the call's own, and gives them by the reported piece that
 * they are derived from.
 */
export function cutLikeReported<Seen extends ReportedPiece, Part extends Piece>(
  ledger: Ledger,
  path: string,
  reported: readonly Seen[],
  parts: readonly Part[],
): Map<Seen, (Part & Labels)[]> {
  const [first, last, only] = [reported[0], reported.at(-1), parts.length === 1 ? parts[0] : undefined];
  if (!first || !last || parts.length === 0) return new Map();
  const like = (part: Part, { gitOperation, isRestored }: Labels): Part & Labels => ({
    ...part,
    gitOperation,
    isRestored,
  });
  const carried = editsCarriedBy(ledger, first);
  if (only && carried.length === 0 && isSame(only.before, first.before) && isSame(only.after, last.after)) {
    const timeOf = (piece: Seen): number => Math.max(only.since, only.time - (last.time - piece.time));
    return new Map(
      reported.map((piece) => [
        piece,
        [{ ...like(only, piece), before: piece.before, after: piece.after, time: timeOf(piece) }],
      ]),
    );
  }
  // Without lines to compare, a change that was git's alone stays git's in every part.
  const lacksBytes =
    reported.length === 1 && ![first.before, last.after].every(({ state }) => /^(bytes|absent)$/.test(state));
  if (lacksBytes) return new Map([[last, parts.map((part) => like(part, last))]]);
  const others = {
    carried,
    beforeRename: piecesBeforeRename(ledger, first),
    stashed: stashedDuring(ledger, path, first),
  };
  return new Map([[last, cutByLines(ledger, reported, others, parts)]]);
}

const isSame = (a: StoredSide, b: StoredSide): boolean => a === b || sameSide(a, b);

function cutByLines<Part extends Piece>(
  ledger: Ledger,
  reported: readonly (StoredSides & Labels)[],
  others: Record<'carried' | 'beforeRename', readonly (StoredSides & Labels)[]> & {
    stashed: readonly StoredSides[];
  },
  parts: readonly Part[],
): (Part & Labels)[] {
  const sides = new WeakMap<FileState, StoredSide>();
  const load = (side: StoredSide): FileState => {
    const state = stateOf(ledger, side);
    sides.set(state, side);
    return state;
  };
  const store = (state: FileState): StoredSide => sides.get(state) ?? storeState(ledger, state);
  const loaded = (piece: StoredSides & Labels) => ({
    ...piece,
    before: load(piece.before),
    after: load(piece.after),
  });
  const sources = reported.map(loaded);
  const brought = [...sources, ...others.carried.map(loaded)];
  const beforeRename = others.beforeRename.map(loaded);
  const stashes = others.stashed.map(({ before, after }) => ({ before: load(before), after: load(after) }));
  const operation = sources.findLast(({ gitOperation }) => gitOperation)?.gitOperation ?? 'merge';
  const restoredByHook = sources.filter(({ isRestored }) => isRestored);
  // A line that left the file during the call and came back, as through a stash, was not written by the call.
  let earlierStates: FileState[] = [];
  return parts.flatMap((part) => {
    const whole = { before: load(part.before), after: load(part.after) };
    const splitter = new ChangeSplitter(whole);
    // A conflict that somebody resolved during the call is no longer there when the hook looks.
    splitter.takePart(withNewConflicts, { gitOperation: operation });
    // The rename itself stays the call's own.
    for (const source of whole.before.kind === 'absent' ? brought : [...brought, ...beforeRename])
      if (source.gitOperation !== null) splitter.takeGits(source, 'likely', source.gitOperation);
    for (const stash of stashes) {
      if (isSameState(stash.before, whole.before)) splitter.takeGits(stash, 'likely', 'stash');
      else splitter.takeGits({ before: stash.after, after: stash.before }, 'possible', 'stash');
    }
    // Git removed or renamed the file, and others' edits before that went with it.
    const removal = sources.at(-1);
    if (whole.after.kind === 'absent' && removal?.after.kind === 'absent' && removal.gitOperation !== null)
      splitter.goTo(whole.after, { gitOperation: removal.gitOperation });
    for (const source of restoredByHook) splitter.takeRestored(source.after);
    for (const earlier of [...sources.slice(0, 1).map(({ before }) => before), ...earlierStates])
      splitter.takeRestored(earlier);
    earlierStates = [...earlierStates, whole.before].slice(-MOST_EARLIER_STATES);
    return splitter.finish().map(({ before, after, gitOperation = null, restored = false }) => ({
      ...part,
      before: store(before),
      after: store(after),
      gitOperation,
      isRestored: restored,
    }));
  });
}

function stateOf(ledger: Ledger, { state, content, mode, print }: StoredSide): FileState {
  if (state === 'absent') return { kind: 'absent' };
  const facts = { mode: mode ?? undefined, fingerprint: print ?? undefined };
  const bytes = content === null ? undefined : readContentById(ledger, content);
  if (bytes) return { kind: 'bytes', bytes, ...facts };
  return { kind: 'unknown', reason: state === 'bytes' ? 'unreadable' : state, ...facts };
}

function storeState(ledger: Ledger, state: FileState): StoredSide {
  if (state.kind !== 'bytes') return withoutBytes(state.kind === 'absent' ? 'absent' : state.reason);
  return { state: 'bytes', content: putContent(ledger, state.bytes), mode: state.mode ?? null, print: null };
}
