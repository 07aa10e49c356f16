/** Where one trail's lines are, in few enough words to keep for thousands of files. Marks of review play no part here. */
import type { PendingChange } from '../../model/fate';
import type { Receipt } from '../../model/receipt';
import { isBinary } from '../../text/lines';
import { isContentLine, isTextLine } from '../lines/file-text';
import { hasLetters } from '../lines/moved-blocks';
import {
  type ChangedLine,
  changedLinesOf,
  type OwnedDiff,
  type Piece,
  pieceOfLine,
} from '../lines/owned-diff';
import { type Edit, type Line, type Removal, type Step, slotsOf, type Version } from '../lines/strands';
import type { Weave } from '../lines/weave';
import { type ErasedLine, erasedLines } from './erased-lines';
import type { Look } from './look';
import { type OwnLine, OwnLines } from './own-pieces';
import { pathIn } from './places';
import { type Survey, survey, type SurveyPlan } from './survey';

export interface Standing {
  pending?: Pick<PendingChange, 'path' | 'place' | 'isBinary'> & {
    lines: OwnLine[];
    /** The other roots that have pending lines in that file. */
    others: number[];
  };
  isStashed: boolean;
  isCommitted: boolean;
  commits: string[];
  committed: OwnLine[];
  /** What an agent's own call committed, and no remote branch has. */
  unpushed: OwnLine[];
  erased: ErasedLine[];
  /** Some of the change is in a working file, committed or not. */
  isInFile: boolean;
  /** The last change by another root that took out some of this one, unless that has been seen back since. */
  replacedBy?: { root: number; time: string };
  isComplete: boolean;
}

export function standingOf(look: Look, plan: SurveyPlan, weave: Weave): Standing {
  const own = new OwnLines(plan.trail.carried);
  const steps = weave.edits.filter(({ edit }) => edit && own.receiptIn(edit));
  let found = survey(look, plan, weave);
  let committed = committedLines(found, own, (receipt) => look.earliestCommitTime(receipt));
  const heads = found.uncommitted.flatMap(({ top, working }) =>
    top === '' ? [] : working.map(({ from }) => from.version),
  );
  const isInHead = heads.some((version) => holdsWordsOf(version, own));
  const isShownBy = (version: Version): boolean => steps.some(showsIn(version, own));
  if (heads.some(isShownBy) && committed.commits.length === 0) {
    // A commit's date can be set to anything.
    found = survey(look, plan, weave, true);
    committed = committedLines(found, own, () => -Infinity);
  }
  const committedKeys = new Set(committed.committed.map(keyOf));
  const workingVersions = found.uncommitted.flatMap(({ working }) => working.map(({ to }) => to.version));
  const pending = pendingOf(found, own);
  const isFullyWoven = plan.trail.carried.every(({ id }) => weave.sidesOf(id));
  return {
    ...committed,
    pending,
    isCommitted: isInHead || committed.commits.length > 0,
    isStashed: found.stashes.some(({ lines }) =>
      own.among(lines).some((line) => !committedKeys.has(keyOf(line))),
    ),
    erased: erasedLines(look, plan, found, own),
    isInFile: pending?.place === 'deleted' || workingVersions.some(isShownBy),
    replacedBy: replacerOf(steps),
    isComplete: found.isComplete && isFullyWoven,
  };
}

const keyOf = ({ receipt, key }: OwnLine): string => `${receipt} ${key}`;

/** The first diff that holds some of the trail's change. The working files come before the indexes. */
export function pendingDiffOf(
  found: Survey,
  own: OwnLines,
): { diff: OwnedDiff; top: string; isStaged: boolean } | undefined {
  const candidates = (['working', 'staged'] as const).flatMap((kind) =>
    found.uncommitted.flatMap(({ top, [kind]: diffs }) =>
      diffs.map((diff) => ({ diff, top, isStaged: kind === 'staged' })),
    ),
  );
  return candidates.find(({ diff }) => own.among(changedLinesOf(diff)).length > 0);
}

function pendingOf(found: Survey, own: OwnLines): Standing['pending'] {
  const pending = pendingDiffOf(found, own);
  if (!pending) return undefined;
  const { from, to } = pending.diff;
  const lines = changedLinesOf(pending.diff);
  const others = lines.flatMap(({ piece }) => (piece && !own.receiptIn(piece.edit) ? piece.edit.root : []));
  return {
    path: pathIn(pending.top, to.text.name),
    place: pending.isStaged ? 'staged' : to.text.state.kind === 'absent' ? 'deleted' : 'file',
    isBinary: [from, to].some(({ text: { state } }) => state.kind === 'bytes' && isBinary(state.bytes)),
    lines: own.among(lines),
    others: [...new Set(others)],
  };
}

function committedLines(
  { commits }: Survey,
  own: OwnLines,
  earliestTime: (receipt: Receipt) => number,
): Pick<Standing, 'commits' | 'committed' | 'unpushed'> {
  const ids = new Set<string>();
  const facts = new Map<
    string,
    { line: OwnLine; firstTime: number; isByAgent: boolean; isReachable: boolean; isPushed: boolean }
  >();
  for (const { commit, lines } of commits) {
    const isOlder = ({ edit }: Piece): boolean => earliestTime(edit.receipts[0]) <= commit.time;
    for (const line of own.among(
      lines.flatMap((each) => withEarlierWriters(each).filter(({ piece }) => piece && isOlder(piece))),
    )) {
      const known = facts.get(keyOf(line)) ?? {
        line,
        firstTime: commit.time,
        isByAgent: false,
        isReachable: false,
        isPushed: false,
      };
      // What the person had committed does not wait again because an agent squashed it.
      known.isByAgent ||= commit.isByAgent && commit.time === known.firstTime;
      known.isReachable ||= commit.isReachable;
      known.isPushed ||= commit.isPushed;
      facts.set(keyOf(line), known);
      if (commit.isReachable) ids.add(commit.id);
    }
  }
  const reachable = [...facts.values()].filter(({ isReachable }) => isReachable);
  return {
    commits: [...ids],
    committed: reachable.map(({ line }) => line),
    unpushed: reachable.filter(({ isByAgent, isPushed }) => isByAgent && !isPushed).map(({ line }) => line),
  };
}

/** A commit does not say which writing of a line it holds, if the line left the file and was written again. */
function withEarlierWriters(change: ChangedLine): ChangedLine[] {
  const changes = [change];
  if (change.kind === 'added' && change.piece)
    for (let line = change.line.earlier; line; line = line.earlier)
      changes.push({ ...change, piece: pieceOfLine(line) });
  return changes;
}

const holdsWordsOf = ({ lines }: Version, own: OwnLines): boolean =>
  lines.some(
    ({ owner, slot }) =>
      owner &&
      own.receiptIn(owner) &&
      isContentLine(slot.text) &&
      (!isTextLine(slot.text) || hasLetters(slot.text)),
  );

/** Whether a version has a line that the step added, or lacks one that it only removed. */
function showsIn(version: Version, own: OwnLines): (step: Step) => boolean {
  const present = slotsOf(version);
  const hasOwnLine = version.lines.some(({ owner }) => owner && own.receiptIn(owner));
  return ({ removals = [] }) =>
    hasOwnLine ||
    removals.some(
      ({ line, replacement }) =>
        replacement.length === 0 && !present.has(line.slot) && !(line.owner && own.receiptIn(line.owner)),
    );
}

function replacerOf(steps: readonly Step[]): Standing['replacedBy'] {
  const takenOut = ({ slot }: Line): Removal | undefined => {
    const removal = slot.removals.at(-1);
    return removal && slot.lastSeen < removal.step.after.order ? removal : undefined;
  };
  const replacers = steps.flatMap((step) => {
    const added = step.after.lines.filter((line) => line.step === step && line.owner);
    const edits = [
      ...added.map((line) => takenOut(line)?.edit),
      ...(step.removals ?? []).map(({ putBackBy }) => (putBackBy === 'revert' ? undefined : putBackBy)),
    ];
    return edits.filter((edit): edit is Edit => edit !== undefined && edit.root !== step.edit?.root);
  });
  return [...new Set(replacers)]
    .map(({ root, receipts }) => ({ root, time: receipts[0].time }))
    .sort((a, b) => a.time.localeCompare(b.time))
    .at(-1);
}
