/** Keeps a new or renamed file from taking the place of one whose removal is not being taken. */
import type { DirtyFile } from '../../capture/checkouts/dirty-files';
import type { WorkingFiles } from '../fate/working-files';
import { failed, type FilePlan, type Take, type Versions } from './file-plan';

const SIDES = [
  { side: 'head', before: 'head', after: 'toCommit' },
  { side: 'index', before: 'index', after: 'toStage' },
] as const satisfies { side: keyof DirtyFile; before: keyof Versions; after: keyof Versions }[];

const foldersOf = (name: string): string[] =>
  [...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index));

export function withoutCollisions(checkout: WorkingFiles, { takes, leftOut }: FilePlan): FilePlan {
  const blocked = new Map<Take, string>();
  for (const { side, before, after } of SIDES) {
    const nameOn = (take: Take, version: keyof Versions): string[] => {
      if (take.kind === 'whole') return take.names;
      const { name, state } = take.versions[version];
      return state.kind === 'absent' ? [] : [name];
    };
    const replaced = new Set(takes.flatMap((take) => nameOn(take, before)));
    const stays = (name: string): boolean =>
      checkout.dirty.files.get(name)?.[side] !== undefined && !replaced.has(name);
    const inFolders = new Map(
      [...checkout.dirty.files.keys()]
        .filter(stays)
        .flatMap((name) => foldersOf(name).map((folder) => [folder, name])),
    );
    for (const take of takes) {
      for (const name of nameOn(take, after)) {
        const other = [name, ...foldersOf(name)].find(stays) ?? inFolders.get(name);
        if (other !== undefined) blocked.set(take, other);
      }
    }
  }
  if (blocked.size === 0) return { takes, leftOut };
  // A file that now stays may be in the way of another.
  return withoutCollisions(checkout, {
    takes: takes.filter((take) => !blocked.has(take)),
    leftOut: [
      ...leftOut,
      ...[...blocked].map(([{ file }, other]) =>
        failed(
          file.path,
          `it takes the place of ${other}, whose removal or renaming has to be committed first`,
        ),
      ),
    ],
  });
}
