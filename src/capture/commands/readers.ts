/** The programs that provably write no file. Whatever is not listed here may write anywhere. */
import { isKnown, isLiteral } from './arguments';
import type { Invocation } from './invocations';
import { optionsOf } from './options';

const setOf = (names: string): Set<string> => new Set(names.trim().split(/\s+/));

/** No option makes these write a file or start a program. */
const ALWAYS = setOf(`
  : [ basename cat cd cksum cmp column comm cut date df diff dirname du echo egrep exit expr false fgrep fold
  free grep head hexdump id jq ls md5sum nl nproc od paste pgrep popd printenv printf ps pushd pwd read readlink
  realpath rev seq set sha1sum sha256sum shasum sleep stat strings tac tail test tr true type uname uptime wait wc
  which whoami`);

/** These leave the working files alone and run no hook. */
const GIT_COMMANDS = setOf(`
  blame cat-file check-ignore describe diff diff-tree for-each-ref grep log ls-files ls-tree merge-base rev-list
  rev-parse shortlog show show-ref status`);

const GIT_LISTINGS = /^((stash|worktree) list|remote( -v)?$|branch( (-[arv]+|--(all|list|show-current)))*$)/;

const without =
  (option: RegExp) =>
  (args: string[]): boolean =>
    !args.some((each) => option.test(each));

/** These only read unless an argument says otherwise. GNU programs accept any clear start of a long option. */
const DEPENDING = new Map<string, (args: string[]) => boolean>([
  ['awk', awkOnlyPrints],
  ['command', ([option]) => option === '-v' || option === '-V'],
  // Its plain assignments are not among its arguments, and are judged like any other.
  ['export', (args) => args.length === 0],
  ['file', without(/^(-\w*C|--co)/)],
  ['find', without(/^-(delete|exec|ok|fprint|fls)/)],
  ['git', gitOnlyReads],
  ['rg', without(/^--(pre|hostname-bin)(=|$)/)],
  ['sed', sedOnlyPrints],
  ['sort', without(/^(-\w*[oT]|--(o|co|t))/)],
  ['tree', without(/^-\w*[oR]/)],
  ['uniq', (args) => args.every(isLiteral) && optionsOf(args, 'f s w').operands.length < 2],
  ['xargs', (args) => ALWAYS.has(args.find((each) => !/^(-[0r]|-[nLP]\d+|-I\{\})$/.test(each)) ?? 'echo')],
]);

/** A variable in capitals may be one that tells a program what to load or run. To zsh, `path` is `PATH`. */
const isHarmlessVariable = (name: string): boolean =>
  /^(LC_\w+|LANG|TZ|NO_COLOR|IFS|[A-Z]|FILE|DIR)$/.test(name) || !/^[A-Z_]|path$/.test(name);

export function programOnlyReads({ program, args }: Invocation): boolean {
  return ALWAYS.has(program) || (args.every(isKnown) && (DEPENDING.get(program)?.(args) ?? false));
}

export const onlyReads = (invocation: Invocation): boolean =>
  invocation.outputs.length === 0 &&
  invocation.assigned.every(isHarmlessVariable) &&
  programOnlyReads(invocation);

function gitOnlyReads(args: string[]): boolean {
  const isListed = GIT_COMMANDS.has(args[0] ?? '') || GIT_LISTINGS.test(args.join(' '));
  return isListed && without(/^(--(ou|op|ext|textc|filters)|-\w*O)/)(args);
}

function awkOnlyPrints(args: string[]): boolean {
  const hasOnlyPlainOptions = args.every((each) => !each.startsWith('-') || /^-[Fv]/.test(each));
  const [program = ''] = optionsOf(args, 'F v').operands;
  return hasOnlyPlainOptions && !/[>|@]|system/.test(program);
}

/** A pattern up to a slash. Inside brackets, sed does not take a slash for the end, so none is allowed there. */
const PATTERN = String.raw`(?:\\.|\[[^\]/\\\n]+\]|[^\\/[\n])*`;
const ADDRESS = String.raw`(?:\d+|\$|/${PATTERN}/)`;
const SUBSTITUTION = String.raw`s/${PATTERN}/(?:\\.|[^\\/\n])*/[gpiI\d]*`;
const PRINTING_COMMAND = new RegExp(
  String.raw`\s*(?:${ADDRESS}(?:,\+?${ADDRESS})?!?\s*)?(?:[pdq=]|${SUBSTITUTION})\s*(?:;|$)`,
  'gy',
);

function sedOnlyPrints(args: string[]): boolean {
  const hasOnlyPlainOptions = args.every(
    (each) => !each.startsWith('-') || /^(-[nErsuz]*e?|--quiet)$/.test(each),
  );
  const options = optionsOf(args, 'e');
  const scripts = options.has('e') ? options.valuesOf('e') : options.operands.slice(0, 1);
  const onlyPrints = (script: string): boolean =>
    script.length < 1000 && script.replace(PRINTING_COMMAND, '') === '';
  return hasOnlyPlainOptions && scripts.every(onlyPrints);
}
