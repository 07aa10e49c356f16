/** The words for a plan that the editor and the command line share. */
import type { RootName } from '../../model/fate';
import type { DamagedFile, HooksWork, StagePlan, TakenFile } from '../../model/stage';
import { firstOf } from '../../text/quantities';

const MOST_NAMED = 5;

export const listed = (names: readonly string[]): string => firstOf(names, MOST_NAMED);

/** Such as `+3 -1`, `renamed from old.ts`, and the notes. */
export function describeTaken(file: TakenFile, shorten: (path: string) => string): string {
  const { added, removed, previousPath, notes } = file;
  return [
    added + removed > 0 && `+${added} -${removed}`,
    previousPath !== null && `from ${shorten(previousPath)}`,
    ...notes,
  ]
    .filter(Boolean)
    .join(' · ');
}

/** The sessions with which more could be taken. */
export const sessionsNeededBy = ({ leftOut }: StagePlan): RootName[] => [
  ...new Map(leftOut.flatMap(({ needs }) => needs).map((root) => [root.id, root])).values(),
];

export const withoutDropped = (plan: StagePlan, { dropped }: HooksWork): StagePlan => ({
  ...plan,
  taken: plan.taken.filter(({ path }) => !dropped.includes(path)),
});

/** A sentence for each way in which the commit is not what was planned. */
export const describeHooksWork = (
  { dropped, changed }: HooksWork,
  shorten: (path: string) => string,
): string[] =>
  [
    dropped.length > 0 && `A git hook left out ${listed(dropped.map(shorten))}.`,
    changed.length > 0 && `A git hook added further changes of ${listed(changed.map(shorten))}.`,
  ].filter((sentence) => sentence !== false);

export const describeDamage = ({ path, copy }: DamagedFile, shorten: (path: string) => string): string =>
  `Uncommitted changes were taken out of ${shorten(path)} while git's hooks ran. ` +
  (copy === null ? 'Look for them in git stash list.' : `To get the file as it was, run: git show ${copy}`);
