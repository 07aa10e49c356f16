/** How rows, tooltips and pages say what became of several files. */
import { nameOfRoot, shortCommit } from '../changes/wording';
import type { Totals } from '../model/changed-file';
import { type Fate, FATES, type FateTotals, type RootName } from '../model/fate';
import { firstOf } from '../text/quantities';
import { counted, dotted, oneLine } from './plain-text';
import { lineCounts, spokenLineCounts, totalsNote } from './wording';

const MOST_NAMED = 3;

/** With nothing waiting, a pending file is one that has been reviewed. */
export const SETTLED_FATES: Record<Fate, { word: string; icon: string }> = {
  pending: { word: 'reviewed', icon: 'check' },
  stashed: { word: 'stashed', icon: 'git-stash' },
  committed: { word: 'committed', icon: 'git-commit' },
  overwritten: { word: 'overwritten', icon: 'replace' },
  undone: { word: 'undone', icon: 'discard' },
  unknown: { word: 'unknown', icon: 'question' },
};

/** The first few names, and how many more there are. */
export function someOf(names: readonly string[]): string {
  return firstOf([...new Set(names)], MOST_NAMED);
}

const namesOf = (roots: readonly RootName[]): string =>
  someOf(roots.map((root) => oneLine(nameOfRoot(root))));

export const collisionNote = (others: readonly RootName[]): string =>
  others.length > 0 ? `collides with ${namesOf(others)}` : '';

/** The fates that some file has, the most common first. */
export const fatesAmong = ({ fates }: FateTotals): Fate[] =>
  FATES.filter((fate) => fates[fate] > 0).sort((a, b) => fates[b] - fates[a]);

function detailOf(fate: Fate, { commits, overwrittenBy }: FateTotals, branch: string | null): string {
  if (fate === 'overwritten') return ` by ${namesOf(overwrittenBy)}`;
  if (fate !== 'committed') return '';
  const where = branch === null ? '' : ` on ${oneLine(branch)}`;
  return commits.length > 0 ? `${where} in ${someOf(commits.map(shortCommit))}` : where;
}

/** `committed on main in 3f2a1b2`, or with several fates, `2 committed in 3f2a1b2, 1 undone`. */
export function settledNote(totals: FateTotals, branch: string | null = null): string {
  const fates = fatesAmong(totals);
  const phrases = fates.map((fate) => {
    const count = fates.length > 1 ? `${totals.fates[fate]} ` : '';
    const rest = fate === 'pending' ? ' but not committed' : detailOf(fate, totals, branch);
    return count + SETTLED_FATES[fate].word + rest;
  });
  return phrases.join(', ');
}

/** `2 waiting +30 −7`. If nothing waits, what became of the files and how many they are. */
export function standingNote(totals: Totals, fates: FateTotals, branch: string | null = null): string {
  const { waiting } = fates;
  if (waiting.files > 0) return `${briefStanding(fates)} ${lineCounts(waiting)}`.trimEnd();
  return dotted(settledNote(fates, branch), totalsNote({ ...totals, unknown: 0 }, lineCounts));
}

/** `2 waiting`, or the most common fate. */
export function briefStanding(totals: FateTotals): string {
  if (totals.waiting.files > 0) return `${totals.waiting.files} waiting`;
  const [fate, ...others] = fatesAmong(totals);
  if (!fate) return '';
  return (others.length > 0 ? `${totals.fates[fate]} ` : '') + SETTLED_FATES[fate].word;
}

export const unknownNote = ({ unknown }: Totals): string | false =>
  unknown > 0 && counted(unknown, 'unknown change');

/** `standingNote` in full, as phrases for a tooltip or a screen reader. */
export function spokenStanding(totals: Totals, fates: FateTotals, branch: string | null = null): string[] {
  const { waiting } = fates;
  const changed = `Changed ${totalsNote(totals, spokenLineCounts)}`;
  if (waiting.files === 0) return [dotted('Nothing is waiting', settledNote(fates, branch)), changed];
  const others = { ...fates, fates: { ...fates.fates, pending: 0 } };
  const settled = fatesAmong(others).map(
    (fate) => `${fates.fates[fate]} ${SETTLED_FATES[fate].word}${detailOf(fate, fates, branch)}`,
  );
  return [
    dotted(`${counted(waiting.files, 'file')} waiting for review`, spokenLineCounts(waiting)),
    dotted(changed, ...settled),
  ];
}

/** What calls for attention among the files, if anything. */
export function warningNote({ collisions, erasing }: FateTotals): string {
  return dotted(
    collisionNote(collisions.map(({ other }) => other)),
    erasing > 0 && `erased others' lines in ${counted(erasing, 'file')}`,
  );
}
