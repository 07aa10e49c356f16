/** Which of the files that exist now a command's `mv`, `cp` and `cat` would put somewhere else, and where. */
import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Transfer } from '../../model/command-words';
import { isInside } from '../../model/paths';
import { realPathOf } from '../real-path';
import { isKnown, isLiteral, MOST_WILDCARDS, WILDCARD } from './arguments';
import type { Invocation } from './invocations';
import { type Copying, copyingOf } from './writers';

/** How many paths are looked at. A folder that holds more is noted as a whole. */
const MOST_PATHS = 1000;
const COPIERS = new Set(['mv', 'cp', 'install']);

/** Follows the programs in their order, so a file that is moved twice is expected at its last place too. */
export function transfersOf(invocations: Invocation[], isFolder: (path: string) => boolean): Transfer[] {
  const disk = new Disk();
  let transfers: Transfer[] = [];
  // What the command writes to a path before it moves that is its own work, whatever lay there before.
  const overwritten = new Set<string>();
  const madeFolders = new Set<string | undefined>();
  for (const invocation of invocations) {
    const { program, args, outputs, folder } = invocation;
    const absolute = (name: string): string | undefined =>
      isKnown(name) && (folder !== undefined || isAbsolute(name)) ? resolve(folder ?? '', name) : undefined;
    for (const path of outputs.filter(isLiteral).map(absolute)) if (path) overwritten.add(realPathOf(path));
    if (program === 'mkdir') for (const name of args) madeFolders.add(absolute(name));
    const copying = copyingBy(invocation, (name) => {
      const path = isLiteral(name) ? absolute(name) : undefined;
      if (path === undefined) return undefined;
      return madeFolders.has(path) || isFolder(path) ? 'folder' : statsAt(path) ? 'file' : 'nothing';
    });
    const destination = copying && isLiteral(copying.destination) && absolute(copying.destination);
    if (!destination) continue;

    for (const name of copying.sources) {
      const pattern = absolute(name);
      for (const source of pattern === undefined ? [] : disk.matching(pattern)) {
        const goesInside = copying.goesInside && basename(name) !== '.';
        const target = realPathOf(goesInside ? join(destination, basename(source)) : destination);
        const known = [
          ...transfers.filter(({ to }) => isInside(to, source)),
          ...disk.filesAt(source).flatMap((path) => (overwritten.has(path) ? [] : { from: path, to: path })),
        ];
        const moved = known.map(({ from, to }) => ({ from, to: target + to.slice(source.length) }));
        transfers = transfers.concat(moved);
        if (transfers.length > 2 * MOST_PATHS) return transfers;
        overwritten.add(target);
      }
    }
  }
  return transfers;
}

function copyingBy(
  { program, args, outputs }: Invocation,
  whatIsAt: (name: string) => 'folder' | 'file' | 'nothing' | undefined,
): Copying | undefined {
  const isFolder = (name: string): boolean => whatIsAt(name) === 'folder';
  if (COPIERS.has(program)) return copyingOf(args, isFolder);
  if (program === 'git' && args[0] === 'mv') return copyingOf(args.slice(1), isFolder);
  // `cat` may only add to a file that is there, such as a README.
  const destination = program === 'cat' ? outputs.find((name) => whatIsAt(name) === 'nothing') : undefined;
  return destination === undefined ? undefined : { sources: args, destination, goesInside: false };
}

class Disk {
  private pathsLeft = MOST_PATHS;

  /** The paths that a pattern may stand for. The last part of each is not followed if it is a link. */
  matching(pattern: string): string[] {
    if (pattern.split(WILDCARD).length > 2 * MOST_WILDCARDS + 1) return [];
    const [folder, name] = [dirname(pattern), basename(pattern)];
    const folders = isLiteral(folder) ? [folder] : this.matching(folder);
    const wanted = isLiteral(name) ? undefined : expressionOf(name);
    return folders
      .map(realPathOf)
      .flatMap((each) =>
        (wanted ? namesIn(each).filter((entry) => wanted.test(entry)) : [name]).map((entry) =>
          join(each, entry),
        ),
      )
      .slice(0, MOST_PATHS);
  }

  /** The file, or the files below the folder. */
  filesAt(path: string): string[] {
    const stats = statsAt(path);
    if (!stats?.isDirectory()) return stats?.isFile() ? [path] : [];
    const names = this.pathsLeft > 0 ? namesIn(path) : undefined;
    if (!names || (this.pathsLeft -= names.length) < 0) return [path];
    return names.flatMap((name) => this.filesAt(join(path, name)));
  }
}

/** Brackets match any character. To match too much is harmless, as a source counts only once it is gone. */
function expressionOf(name: string): RegExp {
  const parts = name
    .split(WILDCARD)
    .map((part, index) => (index % 2 ? (part.includes('*') ? '.*' : '.') : part.replace(/\W/g, '\\$&')));
  return new RegExp(`^${parts.join('')}$`, 's');
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

function statsAt(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}
