/** Keeps this machine's folders out of a text that other people will read. */
import { workingFolders } from '../../ledger/query/workspace';
import { isDiskTop, isInside, nameWithin, styleOf } from '../../model/paths';
import type { Look } from '../fate/look';

const ELSEWHERE = '…';

export interface LocalPaths {
  /** The path in the repository, or in the session's folder outside git. Undefined for a file that lies elsewhere. */
  nameOf: (path: string) => string | undefined;
  /** The text with paths in the repository made relative, `~` for the home folder and `…` for other known folders. */
  hiddenIn: (text: string) => string;
}

export interface KnownFolders {
  /** Each spelling of the home folder. */
  homes: readonly string[];
  store: string;
}

/** Of a file outside the repository, only its own name is told. */
export const nameElsewhere = (path: string): string => `${ELSEWHERE}/${styleOf(path).basename(path)}`;

/** `paths` are the files that the text will name. */
export function localPathsOf(
  { ledger, places }: Look,
  root: number,
  paths: readonly string[],
  { homes, store }: KnownFolders,
): LocalPaths {
  // A name that is relative to a folder above the home folder would begin with the user's name.
  const isAboveHome = (folder: string): boolean =>
    isDiskTop(folder) || homes.some((home) => home !== folder && isInside(home, folder));
  const folders = workingFolders(ledger, root);
  const checkouts = folders.map((folder) => places.checkoutOfSessionFolder(folder));
  const repositories = new Set(checkouts.flatMap((checkout) => checkout?.repository ?? []));
  const tops = [
    ...checkouts.flatMap((checkout) => checkout?.top ?? []),
    ...paths
      .map((path) => places.locate(path))
      .filter(
        ({ repository }) => repository !== null && (repositories.has(repository) || repositories.size === 0),
      )
      .map(({ top }) => top),
  ];
  const plainFolders = folders.filter(
    (folder) => !isAboveHome(folder) && !tops.some((top) => isInside(folder, top)),
  );
  const outermost = plainFolders.filter((folder) => !plainFolders.some((outer) => nameWithin(outer, folder)));
  // A worktree may lie inside the main checkout, so the longest comes first.
  const bases = [...new Set([...tops, ...outermost])].filter((base) => !isAboveHome(base)).sort(longestFirst);

  const nameOf = (path: string): string | undefined =>
    styleOf(path).isAbsolute(path)
      ? bases.map((base) => nameWithin(base, path)).find((name) => name !== undefined)
      : path;
  const others = paths
    .filter((path) => nameOf(path) === undefined)
    .map((path) => styleOf(path).dirname(path));
  const standIns = new Map([
    ...[store, ...others].map((folder) => [folder, ELSEWHERE] as const),
    ...bases.map((folder) => [folder, '.'] as const),
    ...homes.map((folder) => [folder, '~'] as const),
  ]);
  return { nameOf, hiddenIn: folderReplacer(standIns) };
}

const longestFirst = (a: string, b: string): number => b.length - a.length;

const NAME_CHARACTER = String.raw`[\p{L}\p{N}_-]`;

/** Matches a folder as shells and URLs spell it: with either slash, an escaped space, or `/c` for `C:`. */
function patternOf(folder: string): string {
  const [drive = '', ...names] = folder
    .split(/[\\/]+/)
    .map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replaceAll(' ', String.raw`(?:\\? |%20)`));
  const start = drive === '' ? String.raw`[\\/]` : String.raw`(?:${drive}|/${drive.charAt(0)})[\\/]{1,2}`;
  // A folder such as `/work` is also the end of many other paths and URLs.
  const before = names.length === 1 ? `(?<!${NAME_CHARACTER}|[.~])` : '';
  return String.raw`${before}${start}${names.join(String.raw`[\\/]{1,2}`)}(?!\.?${NAME_CHARACTER})`;
}

/** Replaces each folder in a text by what stands in for it. */
export function folderReplacer(standIns: ReadonlyMap<string, string>): (text: string) => string {
  const folders = [...standIns.keys()]
    .filter((folder) => styleOf(folder).isAbsolute(folder) && !isDiskTop(folder))
    .sort(longestFirst);
  const patterns = folders.map((folder) => ({
    standIn: standIns.get(folder) ?? '',
    anywhere: new RegExp(patternOf(folder), 'giu'),
    beforeName: new RegExp(
      String.raw`(?<![^\s"'\x60(=])${patternOf(folder)}[\\/]{1,2}(?=[\p{L}\p{N}_.])`,
      'giu',
    ),
  }));
  return (text) =>
    patterns.reduce(
      (rest, { standIn, anywhere, beforeName }) =>
        (standIn === '.' ? rest.replace(beforeName, '') : rest).replace(anywhere, standIn),
      withoutCutFolder(text, folders),
    );
}

/** A title is the start of a prompt, and may have been cut in the middle of a folder's path. */
function withoutCutFolder(text: string, folders: readonly string[]): string {
  if (!text.endsWith('…')) return text;
  const kept = text.slice(0, -1);
  for (let length = Math.min(kept.length, folders[0]?.length ?? 0); length > 1; length--) {
    const end = kept.slice(-length);
    if (folders.some((folder) => folder.startsWith(end))) return `${kept.slice(0, -length)}…`;
  }
  return text;
}
