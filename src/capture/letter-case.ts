/** A disk that ignores case finds a file under any spelling. We record it under one: the name that its folder lists. */
import { lstatSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

/** Git gives names in Unicode's composed form, and macOS may list them decomposed. */
const composed = (name: string): string => name.normalize('NFC');

export const withoutCase = (name: string): string => composed(name).toLowerCase();

export const differsOnlyInCase = (a: string, b: string): boolean =>
  composed(a) !== composed(b) && withoutCase(a) === withoutCase(b);

/**
 * The name with its last letter in the other case: a spelling that nobody is about to rename the file to. That matters,
 * because a FUSE disk remembers each spelling that was looked up for a second, and fails a rename to it meanwhile.
 */
function inOtherCase(name: string): string {
  const swap = (letter: string): string =>
    letter === letter.toLowerCase() ? letter.toUpperCase() : letter.toLowerCase();
  // Disks disagree about the letters beyond ASCII, so those are the last resort.
  return name.replace(/[a-z]/i.test(name) ? /[a-z](?=[^a-z]*$)/i : /./gu, swap);
}

/** The folder's names by their lower case. Empty if it tells `name` from its other case, or may not be listed. */
function namesToChooseFrom(folder: string, name: string): Map<string, string> {
  try {
    if (!lstatSync(join(folder, inOtherCase(name)), { throwIfNoEntry: false })) return new Map();
    const names = readdirSync(folder);
    const byLowerCase = new Map(names.map((each) => [withoutCase(each), each]));
    return byLowerCase.size === names.length ? byLowerCase : new Map<string, string>();
  } catch {
    return new Map();
  }
}

/** Returns a function that spells paths as the disk does. It judges each folder once, by the first path in it, which has to exist. */
export function diskSpeller(): (path: string) => string {
  const listings = new Map<string, Map<string, string>>();
  const folders = new Map<string, string>();
  return function spell(path): string {
    const [parent, name] = [dirname(path), basename(path)];
    if (parent === path) return path;
    const folder = folders.get(parent) ?? spell(parent);
    folders.set(parent, folder);
    if (!listings.has(folder) && inOtherCase(name) !== name)
      listings.set(folder, namesToChooseFrom(folder, name));
    const names = listings.get(folder);
    const listed = names?.size ? names.get(withoutCase(name)) : undefined;
    const spelled = listed !== undefined && differsOnlyInCase(listed, name) ? listed : name;
    return folder === parent && spelled === name ? path : join(folder, spelled);
  };
}
