/** What a shell command's words say: the places that it names, whether it only reads, and which files it writes. */
import { statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import type { CommandWords, NamedWrite, Transfer } from '../../model/command-words';
import { realPathOf } from '../real-path';
import { isKnown, isLiteral, MOST_WILDCARDS, UNKNOWN, WILDCARD } from './arguments';
import { type Invocation, invocationsOf } from './invocations';
import { optionsOf } from './options';
import { onlyReads, programOnlyReads } from './readers';
import { transfersOf } from './transfers';
import { type Target, targetsOf } from './writers';

export interface CommandReading extends CommandWords {
  /** Every word that may be a path, made absolute. Most of them name nothing. */
  places: string[];
  /** The real paths at which it adds a worktree. */
  newWorktrees: string[];
  /** The branches that it merges with `--squash`. */
  squashed: string[];
  transfers: Transfer[];
}

const LONGEST_COMMAND = 1024 * 1024;
const LONGEST_PATH = 1024;
const MOST_WRITES = 1000;

/** These write nothing, but may take any time. */
const WAITING = new Set(['sleep', 'tail', 'wait', 'read']);

/** `folder` is where the command starts. Undefined if the command cannot be read, which proves nothing. */
export function readCommand(
  command: string,
  folder: string | undefined,
  home: string,
): CommandReading | undefined {
  const invocations = command.length > LONGEST_COMMAND ? undefined : invocationsOf(command, folder, home);
  if (!invocations?.length) return undefined;
  if (invocations.every(onlyReads))
    return { onlyReads: true, writes: [], places: [], newWorktrees: [], squashed: [], transfers: [] };
  return {
    onlyReads: false,
    writes: writesOf(invocations),
    places: [...new Set(invocations.flatMap(placesOf))],
    newWorktrees: invocations.flatMap(newWorktreeOf),
    squashed: invocations.flatMap(squashedBy),
    transfers: transfersOf(invocations, isFolder),
  };
}

function absolute(name: string, folder: string | undefined): string | undefined {
  if (name === '' || name.length > LONGEST_PATH || name.includes('\n')) return undefined;
  return isAbsolute(name) ? resolve(name) : folder && resolve(folder, name);
}

/** The folder that an argument is known to lie in: what comes before its first wildcard or unknown part. */
function literalStart(name: string): string {
  const end = name.replaceAll(UNKNOWN, WILDCARD).indexOf(WILDCARD);
  return end < 0 ? name : name.slice(0, name.lastIndexOf('/', end) + 1);
}

function placesOf({ program, args, outputs, folder }: Invocation): string[] {
  // Homebrew and version managers keep their programs in checkouts, and running one does not work there.
  const words = [...(/\/(bin|shims)\/[^/]+$/.test(program) ? [] : [program]), ...args, ...outputs];
  const names = words.map((word) => literalStart(word.replace(/^(--?[\w-]+=|-C)/, '')));
  return [folder, ...names.map((name) => absolute(name, folder))].filter((path) => path !== undefined);
}

function newWorktreeOf({ program, args, folder }: Invocation): string[] {
  if (program !== 'git' || args[0] !== 'worktree' || args[1] !== 'add') return [];
  const [name = ''] = optionsOf(args.slice(2), 'b B reason').operands;
  const path = isLiteral(name) ? absolute(name, folder) : undefined;
  return path === undefined || isFolder(path) ? [] : [realPathOf(path)];
}

function squashedBy({ program, args }: Invocation): string[] {
  if (program !== 'git' || args[0] !== 'merge' || !args.includes('--squash')) return [];
  return optionsOf(args.slice(1), 'm s X').operands.filter(
    (name) => isLiteral(name) && /^[^-\s]\S*$/.test(name),
  );
}

function writesOf(invocations: Invocation[]): NamedWrite[] {
  const madeFolders = new Set<string | undefined>();
  const programs = invocations.map((invocation) => {
    const { program, args, folder } = invocation;
    if (program === 'mkdir') for (const name of args) madeFolders.add(absolute(name, folder));
    const targets = targetsOf(program, args, (name) => {
      const path = isLiteral(name) ? absolute(name, folder) : undefined;
      return path !== undefined && (madeFolders.has(path) || isFolder(path));
    });
    const isBrief =
      targets.length > 0 || program === 'mkdir' || (programOnlyReads(invocation) && !WAITING.has(program));
    return { ...invocation, targets, isBrief };
  });
  const firstLong = programs.findIndex(({ isBrief }) => !isBrief);
  const lastLong = programs.findLastIndex(({ isBrief }) => !isBrief);
  const writes = programs.flatMap(({ targets, outputs, folder, isBrief, isPiped, repeats }, index) => {
    const lasts = repeats || !isBrief || (isPiped && firstLong >= 0 && firstLong < index);
    const timing: NamedWrite['timing'] = lasts ? 'throughout' : index < lastLong ? 'early' : 'last';
    const all = [...targets, ...outputs.map((name): Target => ({ name, effect: 'write' }))];
    return all.map((target) => ({ target, folder, timing }));
  });
  // A part of the list could single out another call for a file that this one names too.
  if (writes.length > MOST_WRITES) return [];
  return writes.flatMap(({ target, folder, timing }) => {
    const place = locate(target, folder);
    return place ? { ...place, effect: target.effect, timing, ...(target.deep && { deep: true }) } : [];
  });
}

function locate(
  { name, replacesLink }: Target,
  folder: string | undefined,
): Pick<NamedWrite, 'path' | 'glob'> | undefined {
  if (!isKnown(name) || name.length > LONGEST_PATH) return undefined;
  const start = literalStart(name);
  const path = absolute(start === name ? name : start || '.', folder);
  if (path === undefined) return undefined;
  if (start === name)
    return {
      path:
        replacesLink && !name.endsWith('/')
          ? join(realPathOf(dirname(path)), basename(path))
          : realPathOf(path),
    };
  const parts = name.slice(start.length).replace(/\/+$/, '').split(WILDCARD);
  if (parts.length > 2 * MOST_WILDCARDS + 1) return undefined;
  return {
    path: realPathOf(path),
    glob: parts.map((part, index) => (index % 2 ? part : part.replace(/[\\*?[\]]/g, '\\$&'))).join(''),
  };
}

function isFolder(path: string): boolean {
  try {
    return statSync(realPathOf(path)).isDirectory();
  } catch {
    return false;
  }
}
