/** Finds the changes that git's index still holds. A revert never writes there, so the next commit would take them. */
import { type FileState, isIdenticalState, type Known } from '../../model/file-state';
import type { CurrentFile } from './current-files';
import { linesIn, newLines, type Step } from './line-counts';
import { stepsOf } from './plan-file';
import { type Surroundings, unlessRefused } from './surroundings';
import { takeBackAll } from './take-back';

export function filesWithStagedCopy(
  files: readonly CurrentFile[],
  surroundings: Surroundings,
): Set<CurrentFile> {
  const found = new Set<CurrentFile>();
  for (const [area, inArea] of Map.groupBy(files, ({ path }) => surroundings.areaOf(path))) {
    const namesOf = ({ path, recordedNames }: CurrentFile): string[] =>
      [...new Set([path, ...recordedNames])].map((name) => surroundings.realPath(name) ?? name);
    const staged = area?.staged(new Set(inArea.flatMap(namesOf)));
    for (const file of staged?.size ? inArea : []) {
      const copies = namesOf(file).flatMap((name) => staged?.get(name) ?? []);
      if (copies.length === 0) continue;
      const steps = unlessRefused(() => stepsOf(file.receipts, surroundings)) ?? [];
      const isRenameStaged = file.previousPath !== null && staged?.get(file.previousPath)?.kind === 'absent';
      if (isRenameStaged || copies.some((copy) => holdsSomeOf(copy, steps))) found.add(file);
    }
  }
  return found;
}

/** The file may have been staged between two of the steps, so each is tried by itself too. */
function holdsSomeOf(copy: Known<FileState>, steps: readonly Step[]): boolean {
  const lines = linesIn(copy);
  return steps.some(
    (step) =>
      newLines(step).some((line) => lines.has(line)) ||
      !isIdenticalState(copy, unlessRefused(() => takeBackAll(copy, [step]).state) ?? copy),
  );
}
