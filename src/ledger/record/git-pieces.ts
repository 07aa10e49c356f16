/**
 * The hook reports a call's change of a file in pieces, git's and the call's own, but the states between them were
 * computed and never seen. So the pieces are attributed as one change, and whatever comes of that is cut up again.
 */
import type { FileState, StoredSide } from '../../model/file-state';
import { ChangeSplitter } from '../../text/split-change';
import { putContent, readContentById } from '../contents/contents';
import { sameSide, type StoredSides, withoutBytes } from '../contents/stored-sides';
import type { Ledger } from '../database/ledger';

export interface Labels {
  gitOperation: string | null;
  restored: boolean;
}

export type LabelledPiece = StoredSides & Labels;

interface Reported extends StoredSides {
  claim: string;
  call: number | null;
  since: number;
}

/** Groups the sightings that are pieces of one change. The groups are in the order of their last pieces. */
export function groupPieces<Seen extends Reported>(sightings: readonly Seen[]): Seen[][] {
  const groups = new Set<Seen[]>();
  const unfinished = new Map<string, Seen[]>();
  for (const seen of sightings) {
    const key = `${seen.call} ${seen.since}`;
    const earlier = seen.claim === 'observed' && seen.call !== null ? unfinished.get(key) : undefined;
    const last = earlier?.at(-1);
    const group = earlier && last?.claim === 'observed' && sameSide(last.after, seen.before) ? earlier : [];
    group.push(seen);
    unfinished.set(key, group);
    groups.delete(group);
    groups.add(group);
  }
  return [...groups];
}

/** Cuts each part of a call's change into git's pieces and the call's own. `reported` is how the hook cut the whole. */
export function cutLikeReported(
  ledger: Ledger,
  reported: readonly LabelledPiece[],
  parts: readonly StoredSides[],
): LabelledPiece[][] {
  const [first, last] = [reported[0], reported.at(-1)];
  const [only] = parts;
  if (!first || !last || !only) return [];
  if (parts.length === 1 && sameOrUnknown(only.before, first.before) && sameOrUnknown(only.after, last.after))
    return [[...reported]];
  const isPlain = reported.every(({ gitOperation, restored }) => gitOperation === null && !restored);
  if (isPlain && parts.length === 1) return [[{ ...only, gitOperation: null, restored: false }]];

  const sides = new Map<FileState, StoredSide>();
  const load = (side: StoredSide): FileState => {
    const state = stateOf(ledger, side);
    sides.set(state, side);
    return state;
  };
  const store = (state: FileState): StoredSide => sides.get(state) ?? storeState(ledger, state);
  const sources = reported.map((piece) => ({
    ...piece,
    before: load(piece.before),
    after: load(piece.after),
  }));
  // A line that left the file during the call and came back, as through a stash, was not written by the call.
  const earlierStates = sources.flatMap(({ before, after, restored }, at) =>
    (at === 0 ? [before] : []).concat(restored ? after : []),
  );
  return parts.map((part) => {
    const whole = { before: load(part.before), after: load(part.after) };
    const splitter = new ChangeSplitter(whole);
    for (const source of sources)
      if (source.gitOperation !== null) splitter.takeGits(source, 'likely', source.gitOperation);
    for (const earlier of earlierStates.slice(-MOST_EARLIER_STATES)) splitter.takeRestored(earlier);
    earlierStates.push(whole.before);
    return splitter.finish().map(({ before, after, gitOperation = null, restored = false }) => ({
      before: store(before),
      after: store(after),
      gitOperation,
      restored,
    }));
  });
}

/** Keeps the work linear when a long call spans many edits of one file. */
const MOST_EARLIER_STATES = 8;

const sameOrUnknown = (a: StoredSide, b: StoredSide): boolean => a === b || sameSide(a, b);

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
