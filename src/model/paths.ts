/** Paths as producers write them, which need not be in this machine's style. Nothing here touches the disk. */
import { posix, win32 } from 'node:path';
import { fileURLToPath } from 'node:url';

const isWindowsPath = (path: string): boolean => /^([a-z]:[\\/]|\\\\)/i.test(path);

export const styleOf = (path: string): typeof posix => (isWindowsPath(path) ? win32 : posix);

/** One spelling for each path. A relative path with no known folder stays relative: we do not guess. */
export function absolutePath(reported: string, cwd: string | null): string {
  const path = withoutLongPrefix(fromFileUrl(reported));
  if (isWindowsPath(path)) return withUpperDrive(win32.resolve(path));
  if (isFileUrl(path)) return path;
  if (cwd !== null && isWindowsPath(cwd) && !/^\/(?!\/)/.test(path)) {
    // `D:x` is relative to a folder on that drive, and `resolve` would take this process's own.
    const isOnOtherDrive = /^[a-z]:/i.test(path) && !withUpperDrive(path).startsWith(cwd.slice(0, 2));
    return withUpperDrive(isOnOtherDrive ? win32.normalize(path) : win32.resolve(cwd, path));
  }
  return posix
    .normalize(cwd === null || path.startsWith('/') ? path : `${cwd}/${path}`)
    .replace(/(?<=.)\/$/, '');
}

/** `\\?\C:\x` and `\\?\UNC\host\x` are how Windows itself spells a resolved path. */
const withoutLongPrefix = (path: string): string =>
  path.replace(/^\\\\\?\\(?=[a-z]:\\)/i, '').replace(/^\\\\\?\\UNC\\/i, '\\\\');

const isFileUrl = (path: string): boolean => /^file:\//i.test(path);

/** A URL that names no path stays as it is. */
function fromFileUrl(path: string): string {
  if (!isFileUrl(path)) return path;
  try {
    const url = new URL(path);
    return fileURLToPath(url, { windows: url.host !== '' || /^\/[a-z](:|%3a)/i.test(url.pathname) });
  } catch {
    return path;
  }
}

const withUpperDrive = (path: string): string => path.replace(/^[a-z]:/, (drive) => drive.toUpperCase());

/** What every path under the folder starts with. */
export function prefixOf(folder: string): string {
  const { sep } = styleOf(folder);
  return folder.endsWith(sep) ? folder : folder + sep;
}

export const isInside = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(prefixOf(folder));
