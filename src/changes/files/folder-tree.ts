/** Changed files as a tree of folders, one level at a time. */
import type { ChangedFile, Totals } from '../../model/changed-file';
import type { FateTotals } from '../../model/fate';
import { absolutePath, prefixOf, styleOf } from '../../model/paths';
import { fateTotalsOf } from './fate-totals';
import { totalsOf } from './net';

export interface ChangedFolder {
  path: string;
  /** The path from the folder above. A folder that holds only one folder is joined with it, as in `src/editor`. */
  name: string;
  totals: Totals;
  fates: FateTotals;
}

/**
 * The level to list: a folder, or the top of the tree. The top is the workspace folder that holds all the files, or
 * else their deepest common folder.
 */
export type Level = { folder: string } | { workspace: readonly string[] };

export interface FolderContents {
  folders: ChangedFolder[];
  files: ChangedFile[];
}

function filesUnder(folder: string, files: readonly ChangedFile[]): ChangedFile[] {
  const prefix = prefixOf(folder);
  return files.filter(({ path }) => path.startsWith(prefix));
}

/** The deepest folder that holds all the files, with a separator at its end. Empty if they are on several drives. */
function commonPrefix(files: readonly ChangedFile[]): string {
  const first = files[0]?.path ?? '';
  let length = first.length;
  for (const { path } of files) while (!path.startsWith(first.slice(0, length))) length--;
  return first.slice(0, first.slice(0, length).lastIndexOf(styleOf(first).sep) + 1);
}

export function contentsAt(level: Level, all: readonly ChangedFile[]): FolderContents {
  if ('folder' in level)
    return splitIntoFoldersAndFiles(prefixOf(level.folder), filesUnder(level.folder, all));
  const common = commonPrefix(all);
  const workspace = level.workspace.map((folder) => prefixOf(absolutePath(folder, null)));
  return splitIntoFoldersAndFiles(workspace.find((prefix) => common.startsWith(prefix)) ?? common, all);
}

/** Removes the separator at the end of a prefix. A drive keeps it, as in `D:\`. */
const folderOf = (prefix: string): string => styleOf(prefix).dirname(`${prefix}file`);

function splitIntoFoldersAndFiles(prefix: string, files: readonly ChangedFile[]): FolderContents {
  // The search skips one character, so that the leading separator of an absolute path does not make a folder.
  const byFolder = Map.groupBy(files, ({ path }) =>
    path.slice(0, path.indexOf(styleOf(path).sep, prefix.length + 1) + 1),
  );
  const folders = [...byFolder].flatMap(([folder, inside]) => {
    if (folder === '') return [];
    const path = folderOf(commonPrefix(inside));
    return {
      path,
      name: path.slice(prefix.length),
      totals: totalsOf(inside, 0),
      fates: fateTotalsOf(inside),
    };
  });
  return { folders, files: byFolder.get('') ?? [] };
}
