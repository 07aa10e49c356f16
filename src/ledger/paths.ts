/** Paths as producers write them, which need not be in this machine's style. Nothing here touches the disk. */
import { posix, win32 } from 'node:path';
import { fileURLToPath } from 'node:url';

const isWindowsPath = (path: string): boolean => /^([a-z]:[\\/]|\\\\)/i.test(path);

export const styleOf = (path: string): typeof posix => (isWindowsPath(path) ? win32 : posix);

/** One spelling for each path. A relative path with no known folder stays relative: we do not guess. */
export function absolutePath(reported: string, cwd: string | null): string {
  const path = fromFileUrl(reported);
  if (isWindowsPath(path)) return withUpperDrive(win32.resolve(path));
  if (cwd !== null && isWindowsPath(cwd) && !path.startsWith('/'))
    return withUpperDrive(win32.resolve(cwd, path));
  return posix
    .normalize(cwd === null || path.startsWith('/') ? path : `${cwd}/${path}`)
    .replace(/(?<=.)\/$/, '');
}

function fromFileUrl(path: string): string {
  if (!/^file:\//i.test(path)) return path;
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
