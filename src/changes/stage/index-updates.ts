/** Finds what the index has of a file, under whichever names, and what it is to have afterwards. */
import { ABSENT } from '../../model/file-state';
import type { Uncommitted } from '../fate/comparisons';
import { pathIn } from '../fate/places';
import { fileText, type FileText, isContentLine, type NamedState } from '../lines/file-text';
import type { ChangedLine, OwnedDiff } from '../lines/owned-diff';
import { slotsOf } from '../lines/strands';
import type { Weave } from '../lines/weave';
import type { Choice } from './choice';
import { isSameVersion, type Update } from './file-plan';
import { stagedVersion } from './staged-version';

export interface Comparison extends Uncommitted {
  top: string;
  weave: Weave;
  choice: Choice;
  isIgnored: boolean;
}

export const isNew = ({ from }: OwnedDiff): boolean => from.text.state.kind === 'absent';

/** `toCommit` is `HEAD`'s version with the taken lines. Undefined if something else that is staged would be lost. */
export function indexUpdates(
  comparison: Comparison,
  diff: OwnedDiff,
  toCommit: NamedState,
  taken: ReadonlySet<ChangedLine>,
): Update[] | undefined {
  const { top, weave, choice } = comparison;
  const [head, onDisk] = [diff.from.text, diff.to.text];
  const texts = stagedTextsOf(comparison, diff);
  const afterwards = (text: FileText): NamedState | undefined => {
    const isLeftBehind = text.name !== toCommit.name && texts.some(({ name }) => name === toCommit.name);
    if (isLeftBehind && text.name === head.name)
      return isSameVersion(text, head) ? { name: text.name, state: ABSENT } : undefined;
    if (isSameVersion(text, head)) return toCommit;
    if (isSameVersion(text, onDisk) || isSameVersion(text, toCommit)) return text;
    // A staged removal is half of a rename, or else it is the person's decision.
    if (text.state.kind === 'absent') return toCommit.name === head.name ? undefined : toCommit;
    const version = weave.recognise(text, pathIn(top, text.name), diff.to.version);
    return stagedVersion(diff, { text, version }, taken, choice);
  };
  const updates = texts.flatMap((before) => {
    const after = afterwards(before);
    return after ? { before, after } : [];
  });
  return updates.length === texts.length ? updates : undefined;
}

function stagedTextsOf({ staged, working }: Comparison, diff: OwnedDiff): FileText[] {
  const [head, onDisk] = [diff.from.text, diff.to.text];
  if (staged.length === 0) return [head];
  const slots = slotsOf(diff.to.version);
  const isUnderEarlierName = ({ to }: OwnedDiff): boolean =>
    !working.some((other) => other.to.text.name === to.text.name) &&
    to.version.lines.some(({ slot }) => isContentLine(slot.text) && slots.has(slot));
  const fromHead = staged.filter((each) => !isNew(diff) && !isNew(each) && each.from.text.name === head.name);
  const added = staged.filter(
    (each) => isNew(each) && (each.to.text.name === onDisk.name || isUnderEarlierName(each)),
  );
  const texts = [...fromHead, ...added]
    .map(({ to }) => to.text)
    .filter(({ state }) => state.kind !== 'absent');
  return texts.length > 0 ? texts : [fileText(head.name, ABSENT)];
}
