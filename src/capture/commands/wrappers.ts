/** Looks through the programs that only start another one, such as `env`, `timeout` and `bash -c`. */
import { isLiteral, UNKNOWN } from './arguments';

export interface Unwrapped {
  program: string;
  args: string[];
  assigned: string[];
  /** The folders that it enters first, one after the other. */
  folders: string[];
  /** The text that it hands to a new shell. */
  script?: string;
}

/** What may stand between each wrapper and its program, as words joined by spaces. Any other option ends the search. */
const WRAPPERS = new Map([
  ['builtin', /^/],
  ['command', /^(-p )?/],
  ['env', /^(-i |-u \w+ )*/],
  ['exec', /^/],
  ['nice', /^(-n -?\d+ |-\d+ )?/],
  ['nohup', /^/],
  ['sudo', /^(-[En] )*/],
  ['time', /^(-p )?/],
  ['timeout', /^(-[ks] \w+ |--[\w=-]+ )*[\d.]+[smhd]? /],
]);

const SHELLS = new Set(['sh', 'bash', 'dash', 'zsh']);

/** A program elsewhere may be the project's own, whatever it is called. */
const SYSTEM_FOLDER = /^(\/usr)?\/bin\//;

export function unwrap(words: string[]): Unwrapped {
  const found: Pick<Unwrapped, 'assigned' | 'folders'> = { assigned: [], folders: [] };
  for (let rest = words; ;) {
    const [name = ':', ...args] = rest;
    const program = isLiteral(name) ? name.replace(SYSTEM_FOLDER, '') : UNKNOWN;
    if (SHELLS.has(program)) return { ...found, program, args, script: scriptOf(args) };
    if (program === 'git') return { ...found, program, args: afterGitFolders(args, found.folders) };
    const start = args.slice(0, 8).map((each) => `${each.replaceAll(' ', '_')} `);
    const options = WRAPPERS.get(program)?.exec(start.join(''))?.[0];
    if (options === undefined) return { ...found, program, args };
    rest = args.slice(options.split(' ').length - 1);
    if (program === 'env') rest = afterEnvSettings(rest, found);
    if (rest[0]?.startsWith('-')) return { ...found, program, args };
  }
}

function scriptOf(args: string[]): string | undefined {
  const at = args.findIndex((each) => !/^(-[celuxo]+|pipefail|--(login|norc|noprofile))$/.test(each));
  const script = args[at];
  const isGiven = args.slice(0, at).some((each) => /^-\w*c/.test(each));
  return isGiven && script !== undefined && isLiteral(script) ? script : undefined;
}

function afterGitFolders(args: string[], folders: string[]): string[] {
  for (let at = 0; ; at++) {
    if (args[at] === '-C') folders.push(args[++at] ?? UNKNOWN);
    else if (args[at] !== '--no-pager' && args[at] !== '--no-optional-locks') return args.slice(at);
  }
}

function afterEnvSettings(args: string[], found: Pick<Unwrapped, 'assigned' | 'folders'>): string[] {
  for (let at = 0; ; at++) {
    const variable = /^\w+(?==)/.exec(args[at] ?? '')?.[0];
    if (variable !== undefined) found.assigned.push(variable);
    else if (args[at] === '-C') found.folders.push(args[++at] ?? UNKNOWN);
    else return args.slice(at);
  }
}
