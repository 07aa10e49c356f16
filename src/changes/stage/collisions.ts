/** Keeps a new or renamed file from taking the place of one whose removal is not being taken. */
import type { WorkingFiles } from '../fate/working-files';
import { failed, type FilePlan, type Take, type Update, updatesOf } from './file-plan';

const foldersOf = (name: string): string[] =>
  [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index));

export function withoutCollisions(checkout: WorkingFiles, { takes, leftOut }: FilePlan): FilePlan {
  const blocked = new Map<Take, string>();
  for (const side of ['index', 'head'] as const) {
    const namesOf = (take: Take, when: keyof Update): string[] =>
      take.kind === 'whole'
        ? take.names
        : updatesOf(take.versions, side).flatMap(({ [when]: { name, state } }) =>
            state.kind === 'absent' ? [] : name,
          );
    const replaced = new Set(takes.flatMap((take) => namesOf(take, 'before')));
    const stays = (name: string): boolean =>
      checkout.dirty.files.get(name)?.[side] !== undefined && !replaced.has(name);
    const inFolders = new Map(
      [...checkout.dirty.files.keys()]
        .filter(stays)
        .flatMap((name) => foldersOf(name).map((folder) => [folder, name])),
    );
    for (const take of takes) {
      for (const name of namesOf(take, 'after')) {
        const other = [name, ...foldersOf(name)].find(stays) ?? inFolders.get(name);
        if (other !== undefined)
          blocked.set(
            take,
            side === 'head'
              ? `${other}, whose removal or renaming has to be committed first`
              : `${other}, which is staged`,
          );
      }
    }
  }
  if (blocked.size === 0) return { takes, leftOut };
  // A file that now stays may be in the way of another.
  return withoutCollisions(checkout, {
    takes: takes.filter((take) => !blocked.has(take)),
    leftOut: [
      ...leftOut,
      ...[...blocked].map(([{ file }, other]) => failed(file.path, `it takes the place of ${other}`)),
    ],
  });
}
