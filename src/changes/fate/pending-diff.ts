/** A trail's pending changes as two versions of its file, for the diff editor and for patches. */
import type { PendingKey } from '../../model/fate';
import { ABSENT, type FileState, isSameState, type Known, unknownState } from '../../model/file-state';
import { Refusal } from '../../model/refusal';
import { withCrlf, withLf } from '../../text/lines';
import type { FilePatch } from '../../text/patch';
import { fileText, type FileText, isBinaryText } from '../lines/file-text';
import {
  type ChangedLine,
  changedLinesOf,
  type OwnedDiff,
  ownedDiff,
  pieceOfLine,
  withChanges,
} from '../lines/owned-diff';
import type { Weave } from '../lines/weave';
import { receiptsIn } from '../scope';
import { type FileTrail, ownTrails } from '../trails';
import type { Fates } from './fates';
import { ifReadable, type Look } from './look';
import { pathIn } from './places';
import { pendingDiffOf, type PlacedDiff, uncommittedDiffsOf } from './standing';
import { fetchAhead, planSurvey, type Survey, survey } from './survey';
import { creditTouchUps } from './touch-ups';
import { idOfLine, TrailLines } from './trail-lines';
import { type ReviewableLines, waitingAmong } from './waiting-lines';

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
    yield [
      trail,
      plan && ifReadable(() => survey(look, plan, fates.weaves.of(look, plan.family, trail.carried[0]))),
    ];
  }
  look.forgetContents();
}

/** The trail's pending changes on top of `HEAD`. The patch's names are whole paths. */
export function pendingPatch(trail: FileTrail, found: Survey): FilePatch | undefined {
  const own = new TrailLines(trail.carried);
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

/** Returns a test for the changed lines that wait, in a diff that may begin at any version of the file. */
function waitingTest(own: TrailLines, lines: ReviewableLines): (change: ChangedLine) => boolean {
  const { pending, unpushed, withdrawn } = waitingAmong(lines, own);
  const waiting = new Set([...pending, ...unpushed].map(idOfLine));
  const gone = new Set(withdrawn.map(({ written }) => idOfLine(written)));
  return (change) => {
    const [line, written] = [own.of(change), own.of({ ...change, piece: pieceOfLine(change.line) })];
    if (!line) return false;
    return (
      waiting.has(idOfLine(line)) ||
      (change.kind === 'removed' && written !== undefined && gone.has(idOfLine(written)))
    );
  };
}

/**
 * The end of the diff without some of its changes. What came after the last review is taken back first, which brings
 * back the reviewed lines that the session has replaced or removed since.
 */
function sinceReview(
  look: Look,
  weave: Weave,
  { carried }: FileTrail,
  { diff, top }: PlacedDiff,
  isTakenOut: (change: ChangedLine) => boolean,
): NamedState {
  const without = (whole: OwnedDiff): NamedState => {
    creditTouchUps(whole, new TrailLines(carried));
    return withChanges(whole, (change) => !isTakenOut(change));
  };
  const lastMarked = carried.findLastIndex(({ reviewed }) => reviewed);
  const next = lastMarked < 0 ? undefined : carried[lastMarked + 1];
  const [text, version] = next ? [look.textOf(next.path, next.before), weave.sidesOf(next.id)?.before] : [];
  if (!text || text.lines.length !== version?.lines.length) return without(diff);
  const { name, state } = without(
    ownedDiff({ text: asStoredLike(diff.to.text, text), version }, diff.to, top),
  );
  const reviewed = fileText(name, state);
  return without(
    ownedDiff(
      diff.from,
      { text: reviewed, version: weave.recognise(reviewed, pathIn(top, name), diff.to.version) },
      top,
    ),
  );
}

/** A recorded text has the working file's line endings, which git may convert. */
function asStoredLike(stored: FileText, recorded: FileText): FileText {
  const { name, state } = recorded;
  const isConverted =
    state.kind === 'bytes' && !isBinaryText(recorded) && !stored.lines.some((line) => line.endsWith('\r\n'));
  return isConverted ? fileText(name, { ...state, bytes: withLf(state.bytes) }) : recorded;
}

/** Oldest first. */
const committedDiffsWith = ({ commits }: Survey, isSought: (change: ChangedLine) => boolean): OwnedDiff[] =>
  commits.flatMap(({ diffs }) => diffs).filter((diff) => changedLinesOf(diff).some(isSought));

/** The diff from where an earlier one began, if there is one. */
const reachingBackTo = (earlier: OwnedDiff | undefined, { diff, top }: PlacedDiff): OwnedDiff =>
  earlier && earlier.from !== diff.from ? ownedDiff(earlier.from, diff.to, top) : diff;

/** From the file without the waiting lines to the file as it is. If no working file has them, their last commit stands in. */
export function waitingPatch(
  look: Look,
  trail: FileTrail,
  found: Survey,
  lines: ReviewableLines,
): FilePatch | undefined {
  const isWaiting = waitingTest(new TrailLines(trail.carried), lines);
  const committed = committedDiffsWith(found, isWaiting);
  const ends = [
    ...uncommittedDiffsOf(found),
    ...committed.toReversed().map((diff) => ({ diff, top: look.places.locate(trail.path).top })),
  ];
  for (const { top, diff: last } of ends) {
    const diff = reachingBackTo(committed[0], { diff: last, top });
    const before = sinceReview(look, found.weave, trail, { diff, top }, isWaiting);
    if (before.name !== diff.to.text.name || !isSameState(before.state, diff.to.text.state))
      return patchBetween(top, before, diff.to.text);
  }
  return undefined;
}

/** The working file without the scope's pending changes. Once none is pending, that is the file as it is. */
export function pendingBase(fates: Fates, { receipt, onlyUnreviewed, ...scope }: PendingKey): FileState {
  const trail = ownTrails(receiptsIn(fates.ledger, scope)).find(({ receipts }) =>
    receipts.some(({ id }) => id === receipt),
  );
  if (!trail) throw new Refusal('That change is not, or no longer, part of this session.');
  const own = new TrailLines(trail.carried);
  const [[, found] = []] = [...surveysOf(fates, [trail])];
  const files = found ? uncommittedDiffsOf(found).filter(({ isStaged }) => !isStaged) : [];
  const shown =
    files.find(({ diff }) => own.among(changedLinesOf(diff)).length > 0) ??
    files.find(({ diff }) => diff.to.text.state.kind === 'bytes');
  if (!found || !shown) return found?.isComplete ? ABSENT : unknownState('unreadable');

  const isShown = (change: ChangedLine): boolean => (own.of(change)?.receipt ?? Infinity) <= receipt;
  const lines = onlyUnreviewed ? fates.standingsOf([trail])[0]?.lines : undefined;
  const isWaiting = lines && waitingTest(own, lines);
  const diff = reachingBackTo(isWaiting && committedDiffsWith(found, isWaiting)[0], shown);
  const { state } = isWaiting
    ? sinceReview(
        fates.look,
        found.weave,
        trail,
        { ...shown, diff },
        (change) => isShown(change) && isWaiting(change),
      )
    : withChanges(diff, (change) => !isShown(change));
  const { text } = shown.diff.to;
  return withEndingsOf(fates.look.disk.read(pathIn(shown.top, text.name)), text.state, state);
}

/** Git's form of a file has other line endings than the working file if git converts them. */
function withEndingsOf(onDisk: FileState, stored: Known<FileState>, state: Known<FileState>): FileState {
  const isConverted =
    onDisk.kind === 'bytes' && stored.kind === 'bytes' && onDisk.bytes.length > stored.bytes.length;
  return isConverted && state.kind === 'bytes' ? { ...state, bytes: withCrlf(state.bytes) } : state;
}
