/** Path functions that need no disk. A recorded path may be in Windows or POSIX style, whatever system we run on. */
import { posix, win32 } from 'node:path';
import { fileURLToPath } from 'node:url';

const isWindowsPath = (path: string): boolean => /^([a-z]:[\\/]|\\\\)/i.test(path);

/** The `node:path` functions, Windows or POSIX, that fit how the path is spelled. */
export const styleOf = (path: string): typeof posix => (isWindowsPath(path) ? win32 : posix);

/** Normalises a path, so that each has one spelling. A relative path stays relative if `cwd` is unknown. */
export function absolutePath(reported: string, cwd: string | null): string {
  const path = withoutLongPrefix(fromFileUrl(reported));
  if (isWindowsPath(path)) return withUpperDrive(win32.resolve(path));
  if (isFileUrl(path)) return path;
  if (cwd !== null && isWindowsPath(cwd) && !/^\/(?!\/)/.test(path)) {
    // `D:x` is relative to the current folder of drive D, and `resolve` would fill in this process's own.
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

/** The path that a `file:` URL names. Any other text, or a URL that names no path, is returned unchanged. */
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

/** Whether the folder is the top of a disk, such as `/` or `C:\`. */
export const isDiskTop = (folder: string): boolean => styleOf(folder).dirname(folder) === folder;

/** What every path under the folder starts with. */
export function prefixOf(folder: string): string {
  const { sep } = styleOf(folder);
  return folder.endsWith(sep) ? folder : folder + sep;
}

/** Whether the path is the folder or lies below it. Both must be spelled as `absolutePath` or a real path spells them. */
export const isInside = (path: string, folder: string): boolean =>
  path === folder || path.startsWith(prefixOf(folder));

/**
 * The relative path from a folder to a path inside it: empty for the folder itself, and undefined for a path outside.
 * Unlike `isInside` it takes any spelling, such as one with `..` or, on Windows, in another case.
 */
export function pathWithin(folder: string, path: string): string | undefined {
  const style = styleOf(folder);
  if (!style.isAbsolute(folder) || !style.isAbsolute(path)) return undefined;
  const inner = style.relative(folder, path);
  return style.isAbsolute(inner) || inner.split(style.sep)[0] === '..' ? undefined : inner;
}

/** A path below the folder as git names it: relative, with forward slashes. Undefined for any other path. */
export const nameWithin = (folder: string, path: string): string | undefined =>
  pathWithin(folder, path)?.replaceAll(styleOf(folder).sep, '/') || undefined;
