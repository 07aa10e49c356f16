/** Finds the changes that git's index or a stash still holds. A revert never writes there, so they could come back. */
import { type FileState, isIdenticalState, type Known } from '../../model/file-state';
import type { CurrentFile } from './current-files';
import { linesIn, newLines, type Step } from './line-counts';
import { stepsOf } from './plan-file';
import { type Surroundings, unlessRefused } from './surroundings';
import { takeBackAll } from './take-back';

/** The notes for each file of which git has such a copy. */
export function copiesInGit(
  files: readonly CurrentFile[],
  surroundings: Surroundings,
): Map<CurrentFile, string[]> {
  const namesOf = ({ path, recordedNames }: CurrentFile): string[] =>
    [...new Set([path, ...recordedNames])].map((name) => surroundings.realPath(name) ?? name);
  const notes = new Map<CurrentFile, string[]>();
  for (const [area, inArea] of Map.groupBy(files, ({ path }) => surroundings.areaOf(path))) {
    if (!area) continue;
    const names = new Set(inArea.flatMap(namesOf));
    const places = [
      { note: 'a staged copy of the change remains in git', versions: area.staged(names) },
      { note: 'a stash still holds the change', versions: area.stashed(names) },
    ];
    for (const { note, versions } of places) {
      for (const file of versions.size > 0 ? inArea : []) {
        const copies = namesOf(file).flatMap((name) => versions.get(name) ?? []);
        if (copies.length === 0) continue;
        const steps = unlessRefused(() => stepsOf(file.receipts, surroundings)) ?? [];
        const hasRename = versions.get(file.previousPath ?? '')?.some(({ kind }) => kind === 'absent');
        if (hasRename || copies.some((copy) => holdsSomeOf(copy, steps)))
          notes.set(file, [...(notes.get(file) ?? []), note]);
      }
    }
  }
  return notes;
}

/** The copy may have been made between two of the steps, so each is tried by itself. */
function holdsSomeOf(copy: Known<FileState>, steps: readonly Step[]): boolean {
  const lines = linesIn(copy);
  return steps.some(
    (step) =>
      newLines(step).some((line) => lines.has(line)) ||
      !isIdenticalState(copy, unlessRefused(() => takeBackAll(copy, [step]).state) ?? copy),
  );
}
