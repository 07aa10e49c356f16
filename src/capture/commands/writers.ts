/** The programs whose arguments name the files that they write, and which of their arguments do. */
import { posix } from 'node:path';
import type { NamedWrite } from '../../model/command-words';
import { UNKNOWN, WILDCARD } from './arguments';
import { optionsOf } from './options';

export interface Target extends Pick<NamedWrite, 'effect' | 'deep'> {
  name: string;
  /** If the name is a symlink, the program replaces or removes the link itself. */
  replacesLink?: boolean;
}

type IsFolder = (name: string) => boolean;
type Writer = (args: string[], isFolder: IsFolder) => Target[];

const written = (names: string[], how: Partial<Target> = {}): Target[] =>
  names.map((name) => ({ name, effect: 'write', ...how }));

const removed = (names: string[], deep: boolean): Target[] =>
  written(names, { effect: 'remove', deep, replacesLink: true });

const operands =
  (withValue?: string): Writer =>
  (args) =>
    written(optionsOf(args, withValue).operands);

const outputOption =
  (...names: string[]): Writer =>
  (args) =>
    written(optionsOf(args, names.join(' ')).valuesOf(...names)).filter(({ name }) => name !== '-');

const remove: Writer = (args) => {
  const options = optionsOf(args);
  return removed(options.operands, options.has('r', 'R', 'recursive'));
};

/** The arguments of `cp` and its like. */
export interface Copying {
  sources: string[];
  destination: string;
  /** Each source keeps its name inside the destination. */
  goesInside: boolean;
}

export function copyingOf(args: string[], isFolder: IsFolder): Copying | undefined {
  const options = optionsOf(args, 't target-directory S suffix m mode o owner g group');
  const sources = [...options.operands];
  const [folder] = options.valuesOf('t', 'target-directory');
  const destination = folder ?? sources.pop();
  if (destination === undefined || sources.length === 0 || options.has('parents')) return undefined;
  const goesInside =
    !options.has('T', 'no-target-directory') &&
    (folder !== undefined || sources.length > 1 || isFolder(destination));
  return { sources, destination, goesInside };
}

const copy =
  (how: { moves?: boolean; replacesLink?: boolean }): Writer =>
  (args, isFolder) => {
    const copying = copyingOf(args, isFolder);
    if (!copying) return [];
    const { sources, destination, goesInside } = copying;
    const names = goesInside
      ? sources.map((each) => `${destination}/${posix.basename(each)}`)
      : [destination];
    // `cp -r from/. to` and `cp from/* to` do not say which of the files in `to` they write.
    const namesEverything = (name: string): boolean =>
      isFolder(goesInside ? destination : name) &&
      (!goesInside || name.endsWith('/.') || name.endsWith(`/${WILDCARD}*${WILDCARD}`));
    return [
      ...written(
        names.filter((name) => !namesEverything(name)),
        { deep: true, replacesLink: how.replacesLink },
      ),
      ...removed(how.moves ? sources : [], true),
    ];
  };

const move = copy({ moves: true, replacesLink: true });

/** `-i` may end a group of options, with a suffix for backups. BSD's sed takes that suffix as the next argument. */
function inPlace(option: RegExp, scriptOptions: string[], otherOptions: string): Writer {
  return (args) => {
    const at = args.findIndex((each) => option.test(each));
    if (at < 0) return [];
    const hasSuffix = args[at] === '-i' && /^(\.\w+)?$/.test(args[at + 1] ?? '-');
    const options = optionsOf(
      args.toSpliced(at, hasSuffix ? 2 : 1),
      [...scriptOptions, otherOptions].join(' '),
    );
    const hasScriptOption = options.has(...scriptOptions);
    // An unknown first word may be options. The script would then be taken for a file, and its text stored.
    if (!hasScriptOption && options.operands[0] === UNKNOWN) return [];
    return written(options.operands.slice(hasScriptOption ? 0 : 1), { replacesLink: true });
  };
}

const changeMode: Writer = (args) => {
  // A mode such as `-x` looks like an option.
  const [, ...files] = args.filter((each) => !/^-([Rcfv]+|-.*)$/.test(each));
  return written(files, { deep: args.includes('-R') });
};

const git: Writer = ([command, ...args], isFolder) => {
  const options = optionsOf(args, 's source');
  if (options.has('n', 'dry-run', 'cached')) return [];
  if (command === 'mv') return move(args, isFolder);
  if (command === 'rm') return remove(args, isFolder);
  if (command === 'checkout' && args.includes('--')) return written(args.slice(args.indexOf('--') + 1));
  const restoresFiles =
    command === 'restore' && (options.has('W', 'worktree') || !options.has('S', 'staged'));
  return restoresFiles ? written(options.operands) : [];
};

const WRITERS = new Map<string, Writer>([
  ['chmod', changeMode],
  ['cp', copy({})],
  ['dd', (args) => written(args.filter((each) => each.startsWith('of=')).map((each) => each.slice(3)))],
  ['git', git],
  ['install', (args, isFolder) => (args.includes('-d') ? [] : copy({ replacesLink: true })(args, isFolder))],
  ['ln', copy({ replacesLink: true })],
  ['mv', move],
  ['perl', inPlace(/^-[0-9aplnw]*i/, ['e', 'E'], 'I M m')],
  ['rm', remove],
  ['sed', inPlace(/^(-[nErsuz]*i|--in-place)/, ['e', 'f', 'expression', 'file'], 'l line-length')],
  ['sort', outputOption('o', 'output')],
  ['tee', operands()],
  ['touch', operands('d date r reference t')],
  ['truncate', operands('s size r reference')],
  ['unlink', remove],
]);

export const targetsOf = (program: string, args: string[], isFolder: IsFolder): Target[] =>
  WRITERS.get(program)?.(args, isFolder) ?? [];
