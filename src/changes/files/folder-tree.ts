/** Changed files as a tree of folders, one level at a time. */
import type { ChangedFile, Totals } from '../../model/changed-file';
import { absolutePath, prefixOf, styleOf } from '../../model/paths';
import { totalsOf } from './net';

export interface ChangedFolder {
  path: string;
  /** Its path from the folder above. Folders that hold only one folder are joined, as in `src/editor`. */
  name: string;
  totals: Totals;
}

/** A folder, or the top of the tree: the folder that holds every file, or the workspace folder around that. */
export type Level = { folder: string } | { workspace: readonly string[] };

export interface FolderContents {
  folders: ChangedFolder[];
  files: ChangedFile[];
}

export function filesUnder(folder: string, files: readonly ChangedFile[]): ChangedFile[] {
  const prefix = prefixOf(folder);
  return files.filter(({ path }) => path.startsWith(prefix));
}

/** The deepest folder that holds them all, with its last separator. Empty if they are on several drives. */
function commonPrefix(files: readonly ChangedFile[]): string {
  const first = files[0]?.path ?? '';
  let length = first.length;
  for (const { path } of files) while (!path.startsWith(first.slice(0, length))) length--;
  return first.slice(0, first.slice(0, length).lastIndexOf(styleOf(first).sep) + 1);
}

export function contentsAt(level: Level, all: readonly ChangedFile[]): FolderContents {
  if ('folder' in level) return divide(prefixOf(level.folder), filesUnder(level.folder, all));
  const common = commonPrefix(all);
  const workspace = level.workspace.map((folder) => prefixOf(absolutePath(folder, null)));
  return divide(workspace.find((prefix) => common.startsWith(prefix)) ?? common, all);
}

/** A drive keeps its separator, as in `D:\`. */
const folderOf = (prefix: string): string => styleOf(prefix).dirname(`${prefix}file`);

function divide(prefix: string, files: readonly ChangedFile[]): FolderContents {
  // From the second character, so that a leading separator does not count as a folder.
  const byFolder = Map.groupBy(files, ({ path }) =>
    path.slice(0, path.indexOf(styleOf(path).sep, prefix.length + 1) + 1),
  );
  const folders = [...byFolder].flatMap(([folder, inside]) => {
    if (folder === '') return [];
    const path = folderOf(commonPrefix(inside));
    return { path, name: path.slice(prefix.length), totals: totalsOf(inside, 0) };
  });
  return { folders, files: byFolder.get('') ?? [] };
}
