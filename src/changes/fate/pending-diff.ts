/** A trail's pending changes as two versions of its file, for the diff editor and for patches. */
import type { PendingKey } from '../../model/fate';
import { ABSENT, type FileState, type Known, unknownState } from '../../model/file-state';
import { Refusal } from '../../model/refusal';
import { withCrlf } from '../../text/lines';
import type { FilePatch } from '../../text/patch';
import type { FileText } from '../lines/file-text';
import {
  type ChangedLine,
  changedLinesOf,
  type OwnedDiff,
  ownedDiff,
  withChanges,
} from '../lines/owned-diff';
import { receiptsIn } from '../scope';
import { type FileTrail, ownTrails } from '../trails';
import type { Fates } from './fates';
import { ifReadable } from './look';
import { type OwnLine, OwnLines } from './own-pieces';
import { pathIn } from './places';
import { pendingDiffOf } from './standing';
import { fetchAhead, planSurvey, type Survey, survey } from './survey';

/** Each trail with where its lines are now. The survey is undefined if that cannot be told. */
export function* surveysOf(
  fates: Fates,
  trails: readonly FileTrail[],
): Generator<[FileTrail, Survey | undefined]> {
  const { look } = fates;
  const plans = trails.map((trail) => ifReadable(() => planSurvey(look, trail)));
  ifReadable(() =>
    fetchAhead(
      look,
      plans.filter((plan) => plan !== undefined),
    ),
  );
  for (const [at, trail] of trails.entries()) {
    const plan = plans[at];
    yield [trail, plan && ifReadable(() => survey(look, plan, fates.weaves.of(look, plan.family)))];
  }
  look.forgetContents();
}

/** The trail's pending changes on top of `HEAD`. The patch's names are whole paths. */
export function pendingPatch(trail: FileTrail, found: Survey): FilePatch | undefined {
  const own = new OwnLines(trail.carried);
  const pending = pendingDiffOf(found, own);
  if (!pending) return undefined;
  const after = withChanges(pending.diff, (change) => own.of(change) !== undefined);
  return patchBetween(pending.top, pending.diff.from.text, after);
}

type NamedState = Pick<FileText, 'name' | 'state'>;

function patchBetween(top: string, before: NamedState, after: NamedState): FilePatch {
  const [from, to] = [
    before.state.kind === 'absent' ? after : before,
    after.state.kind === 'absent' ? before : after,
  ];
  return { from: pathIn(top, from.name), to: pathIn(top, to.name), before: before.state, after: after.state };
}

/** From the file without the waiting lines to the file as it is. If no working file has them, their last commit stands in. */
export function waitingPatch(
  trail: FileTrail,
  found: Survey,
  top: string,
  waits: (line: OwnLine) => boolean,
): FilePatch | undefined {
  const own = new OwnLines(trail.carried);
  const isWaiting = (change: ChangedLine): boolean => {
    const line = own.of(change);
    return line !== undefined && waits(line);
  };
  const holdsSome = (diff: OwnedDiff): boolean => changedLinesOf(diff).some(isWaiting);
  const committed = found.commits.flatMap(({ diffs }) => diffs).filter(holdsSome);
  const start = committed[0]?.from;
  const ends = [
    ...(['working', 'staged'] as const).flatMap((kind) =>
      found.uncommitted.flatMap((each) => each[kind].map((diff) => ({ diff, top: each.top }))),
    ),
    ...committed.toReversed().map((diff) => ({ diff, top })),
  ];
  for (const end of ends) {
    const diff = start ? ownedDiff(start, end.diff.to, end.top) : end.diff;
    if (!holdsSome(diff)) continue;
    return patchBetween(
      end.top,
      withChanges(diff, (change) => !isWaiting(change)),
      diff.to.text,
    );
  }
  return undefined;
}

/** The working file without the scope's pending changes. Once none is pending, that is the file as it is. */
export function pendingBase(fates: Fates, { receipt, onlyUnreviewed, ...scope }: PendingKey): FileState {
  const trail = ownTrails(receiptsIn(fates.ledger, scope)).find(({ receipts }) =>
    receipts.some(({ id }) => id === receipt),
  );
  if (!trail) throw new Refusal('That change is not, or no longer, part of this session.');
  const own = new OwnLines(trail.carried);
  const [[, found] = []] = [...surveysOf(fates, [trail])];
  const files =
    found?.uncommitted.flatMap(({ top, working }) => working.map((diff) => ({ diff, top }))) ?? [];
  const shown =
    files.find(({ diff }) => own.among(changedLinesOf(diff)).length > 0) ??
    files.find(({ diff }) => diff.to.text.state.kind === 'bytes');
  if (!shown) return found?.isComplete ? ABSENT : unknownState('unreadable');
  const { state } = withChanges(shown.diff, (change) => {
    const line = own.of(change);
    return !line || line.receipt > receipt || (onlyUnreviewed === true && own.isReviewed(line));
  });
  const { text } = shown.diff.to;
  return withEndingsOf(fates.look.disk.read(pathIn(shown.top, text.name)), text.state, state);
}

/** Git's form of a file has other line endings than the working file if git converts them. */
function withEndingsOf(onDisk: FileState, stored: Known<FileState>, state: Known<FileState>): FileState {
  const isConverted =
    onDisk.kind === 'bytes' && stored.kind === 'bytes' && onDisk.bytes.length > stored.bytes.length;
  return isConverted && state.kind === 'bytes' ? { ...state, bytes: withCrlf(state.bytes) } : state;
}
