/** Where a revert may write. */
import { basename, dirname, isAbsolute, join, sep } from 'node:path';
import { realPathOf } from '../../capture/real-path';
import { isDiskTop, isInside } from '../../model/paths';
import { Refusal } from '../../model/refusal';

export interface Bounds {
  /** The folders that the lineage worked in. */
  folders: readonly string[];
  store: string;
  /** Files with unsaved changes in an editor. */
  unsaved: readonly string[];
}

/**
 * Makes a function that returns a path's real location, or throws a `Refusal` if a revert may not write there. Links
 * among the path's folders are followed, but a path that is itself a link is not.
 */
export function guardOf({ folders, store, unsaved }: Bounds): (path: string) => string {
  // A producer may name any folder as its own, so a file system's root is left out: it would allow every path.
  const allowed = folders
    .filter((folder) => isAbsolute(folder))
    .map(realPathOf)
    .filter((folder) => !isDiskTop(folder));
  const inEditors = new Set(unsaved.map(realPathOf));
  const realStore = realPathOf(store);
  return (path) => {
    if (!isAbsolute(path)) throw new Refusal('it is not a full path on this machine');
    const real = join(realPathOf(dirname(path)), basename(path));
    if (!allowed.some((folder) => isInside(real, folder))) {
      const how = real === path ? 'it lies' : 'a symbolic link leads it';
      throw new Refusal(`${how} outside the session's folders`);
    }
    if (real.toLowerCase().split(sep).includes('.git')) throw new Refusal("it is part of git's own state");
    if (isInside(real, realStore)) throw new Refusal('it is part of the store');
    if (inEditors.has(real)) throw new Refusal('it has unsaved changes in an editor');
    return real;
  };
}
