/**
 * A crowd is a part of an area that has too many untracked files to compare. It is named by its folder: `build/` means
 * the untracked files anywhere below it, and `build/*` those directly in it. The area's own folder is the empty name.
 */
import { appendTo } from '../../../model/maps';

/** A subfolder that holds this much of a folder's files is the crowd, and the rest of the folder is still compared. */
const NEARLY_ALL = 0.9;
/** As a share of the limit. Leaving out smaller parts one by one would take too many of them. */
const SMALLEST_CROWD = 0.05;

const folderOf = (name: string): string => name.slice(0, name.lastIndexOf('/') + 1);

export const isInCrowd = (crowd: string, name: string): boolean =>
  crowd.endsWith('*') ? folderOf(name) === crowd.slice(0, -1) : name.startsWith(crowd);

/** Adds a crowd in place of those that lie inside it. */
export const withCrowd = (crowds: string[], crowd: string): string[] => [
  ...crowds.filter((earlier) => !earlier.startsWith(crowd)),
  crowd,
];

/** The fullest and narrowest crowds without which at most `most` of the untracked files are left. */
export function chooseCrowds(untracked: string[], tracked: Iterable<string>, most: number): string[] {
  const trackedFolders = new Set(['']);
  for (const name of tracked)
    for (let folder = folderOf(name); !trackedFolders.has(folder); folder = folderOf(folder.slice(0, -1)))
      trackedFolders.add(folder);

  const crowdIn = (folder: string, names: string[]): string => {
    const [part, inside] = fullestPart(folder, names);
    const isLoose = part.endsWith('*');
    const isNarrower = trackedFolders.has(folder)
      ? inside.length >= most * SMALLEST_CROWD
      : !isLoose && (inside.length > most || inside.length >= names.length * NEARLY_ALL);
    if (!isNarrower) return folder;
    return isLoose ? part : crowdIn(part, inside);
  };

  let crowds: string[] = [];
  for (let left = untracked; left.length > most;) {
    const crowd = crowdIn('', left);
    crowds = withCrowd(crowds, crowd);
    left = left.filter((name) => !isInCrowd(crowd, name));
  }
  return crowds;
}

/** The subfolder that holds most of the names, or the folder's own files if those are more. */
function fullestPart(folder: string, names: string[]): [string, string[]] {
  const parts = new Map<string, string[]>();
  for (const name of names) {
    const slash = name.indexOf('/', folder.length);
    appendTo(parts, slash < 0 ? `${folder}*` : name.slice(0, slash + 1), name);
  }
  return [...parts].reduce((fullest, part) => (part[1].length > fullest[1].length ? part : fullest));
}
