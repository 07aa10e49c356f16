/** Plans a file whose lines have known owners. */
import { ABSENT, isIdenticalState, isLink } from '../../model/file-state';
import type { LeftOut, TakenFile } from '../../model/stage';
import { counted } from '../../text/quantities';
import type { Uncommitted } from '../fate/comparisons';
import type { Look } from '../fate/look';
import { pathIn } from '../fate/places';
import { fileText, isContentLine, isNameLine, isTextLine } from '../lines/file-text';
import { changedLinesOf, type OwnedDiff, withChanges, type WovenText } from '../lines/owned-diff';
import { slotsOf } from '../lines/strands';
import type { Weave } from '../lines/weave';
import type { Choice, ChosenLines } from './choice';
import { failed, type FilePlan, leaving, ONLY_IF_NAMED, skipped, titlesOf, type Versions } from './file-plan';
import { type NamedState, stagedVersion } from './staged-version';

export interface Comparison extends Uncommitted {
  top: string;
  weave: Weave;
  choice: Choice;
  isIgnored: boolean;
}

export const isSameVersion = (a: NamedState, b: NamedState): boolean =>
  isIdenticalState(a.state, b.state) && (a.name === b.name || a.state.kind === 'absent');

const isNew = ({ from }: OwnedDiff): boolean => from.text.state.kind === 'absent';

/** `diff` is one of the comparison's working diffs. */
export function planLines(look: Look, comparison: Comparison, diff: OwnedDiff): FilePlan {
  const { top, choice, isIgnored } = comparison;
  const chosen = choice.linesOf(diff);
  const { taken } = chosen;
  const path = pathIn(top, diff.to.text.name);
  const leftOut = linesLeftOut(look, path, chosen);
  if (taken.size === 0) return leaving(...leftOut);

  const changes = changedLinesOf(diff);
  const rest = changes.filter((change) => !taken.has(change));
  const hasContents = [...taken].some(({ text }) => isContentLine(text));
  if (isNew(diff) && !hasContents && rest.some(({ text }) => isContentLine(text)))
    return leaving(
      ...leftOut,
      skipped(path, 'only its name or mode is from this session, and git does not have it yet'),
    );
  const isPartOfLink =
    [diff.from, diff.to].some(({ text }) => isLink(text.state)) &&
    [rest, [...taken]].every((lines) => lines.some(({ text }) => !isNameLine(text)));
  if (isPartOfLink) return leaving(...leftOut, failed(path, 'a part of a symbolic link cannot be taken'));

  const toCommit = withChanges(diff, (change) => taken.has(change));
  if (isSameVersion(toCommit, diff.from.text)) return leaving(...leftOut);
  const index = indexSideOf(comparison, diff);
  const toStage = versionToStage(diff, index, toCommit, () => stagedVersion(diff, index, taken, choice));
  if (!toStage)
    return leaving(
      ...leftOut,
      failed(path, 'it would overwrite something else that is staged. Commit or unstage that first'),
    );

  const versions = { head: diff.from.text, toCommit, index: index.text, toStage, onDisk: diff.to.text };
  const notes = [
    chosen.touchUps > 0 && `includes ${counted(chosen.touchUps, 'line')} that you touched up`,
    chosen.isCutFromOwnWork && 'other work of the same session changed these lines too, and is not included',
    isNew(diff) && rest.some(({ text }) => isContentLine(text)) && 'only a part of this new file is included',
    isIgnored && 'git ignores it',
  ].filter((note) => note !== false);
  const count = (kind: string): number =>
    [...taken].filter((change) => change.kind === kind && isTextLine(change.text)).length;
  const file = { ...describe(top, versions), added: count('added'), removed: count('removed'), notes };
  const texts = changes.flatMap((change) => (taken.has(change) ? `${change.kind} ${change.text}` : []));
  return { takes: [{ kind: 'lines', file, versions, isIgnored, changes: texts }], leftOut };
}

function linesLeftOut(look: Look, path: string, { taken, tiedTo, hasDoubtful }: ChosenLines): LeftOut[] {
  const needs = [...new Set([...tiedTo].map(({ root }) => root))].map((root) => look.nameOf(root));
  const some = taken.size > 0 ? 'some of ' : '';
  return [
    ...(needs.length > 0
      ? [
          failed(
            path,
            `in ${some}its hunks, this session and ${titlesOf(needs)} changed the same uncommitted lines`,
            needs,
          ),
        ]
      : []),
    ...(hasDoubtful
      ? [skipped(path, `somebody else may have made ${some}its changes. ${ONLY_IF_NAMED}`)]
      : []),
  ];
}

/** What the index has of the file, under whichever name. */
function indexSideOf({ top, weave, staged, working }: Comparison, diff: OwnedDiff): WovenText {
  if (staged.length === 0) return diff.from;
  const slots = slotsOf(diff.to.version);
  const isUnderOldName = ({ to }: OwnedDiff): boolean =>
    !working.some((other) => other.to.text.name === to.text.name) &&
    to.version.lines.some(({ slot }) => isContentLine(slot.text) && slots.has(slot));
  const candidates = staged.filter((each) => isNew(each) === isNew(diff));
  const found = isNew(diff)
    ? (candidates.find(({ to }) => to.text.name === diff.to.text.name) ?? candidates.find(isUnderOldName))
    : candidates.find(({ from }) => from.text.name === diff.from.text.name);
  const text = found?.to.text ?? fileText(diff.from.text.name, ABSENT);
  return { text, version: weave.recognise(text, pathIn(top, text.name), diff.to.version) };
}

function versionToStage(
  { from, to }: OwnedDiff,
  { text: index }: WovenText,
  toCommit: NamedState,
  merge: () => NamedState | undefined,
): NamedState | undefined {
  if (isSameVersion(index, from.text)) return toCommit;
  if (isSameVersion(index, to.text) || isSameVersion(index, toCommit)) return index;
  // A staged removal is half of a rename, or else it is the person's decision.
  if (index.state.kind === 'absent') return toCommit.name === from.text.name ? undefined : toCommit;
  return merge();
}

function describe(
  top: string,
  { head, toCommit, index, toStage }: Versions,
): Pick<TakenFile, 'path' | 'previousPath' | 'status' | 'isStaged'> {
  const [wasThere, isThere] = [head.state.kind !== 'absent', toCommit.state.kind !== 'absent'];
  const isRenamed = wasThere && isThere && head.name !== toCommit.name;
  return {
    path: pathIn(top, toCommit.name),
    previousPath: isRenamed ? pathIn(top, head.name) : null,
    status: !wasThere ? 'added' : !isThere ? 'deleted' : isRenamed ? 'renamed' : 'modified',
    isStaged: isSameVersion(index, toStage),
  };
}
