/**
 * A version of a file as a list of lines. Its name and its mode are lines too, and so are a binary file's contents, so
 * that a rename, a `chmod` and a new image get an owner and a fate by the same rules as text.
 */
import { hash } from 'node:crypto';
import { ABSENT, type FileMode, type FileState, type Known } from '../../model/file-state';
import { BOM, bytesOf, isBinary, linesOf } from '../../text/lines';

/** A file's own lines have one character for each byte, so none of them begins with these. */
const NAME = '\u0100';
const MODE = '\u0101';
const BINARY = '\u0102';
/** Stands between the facts and the contents, also where there is no file, so that no hunk holds both. */
export const DIVIDER = '\u0103';

export interface FileText {
  name: string;
  state: Known<FileState>;
  /** Equal for equal names and bytes. */
  key: string;
  /** Each with its ending. */
  lines: string[];
  /** The same lines without their endings and byte order mark, which an editor or a checkout may have changed. */
  bare: string[];
}

export type NamedState = Pick<FileText, 'name' | 'state'>;

/** `digest` is the SHA-256 of the bytes, if it is at hand. */
export function fileText(name: string, state: Known<FileState>, digest?: string): FileText {
  if (state.kind === 'absent') return { name, state, key: '', lines: [DIVIDER], bare: [DIVIDER] };
  const { bytes, mode = 'file' } = state;
  const sha256 = digest ?? hash('sha256', bytes);
  const facts = [NAME + name, ...(mode === 'file' ? [] : [MODE + mode]), DIVIDER];
  const contents = isBinary(bytes) ? [BINARY + sha256] : linesOf(bytes);
  const lines = facts.concat(contents);
  return { name, state: { ...state, mode }, key: `${sha256} ${name}`, lines, bare: lines.map(bareLine) };
}

export const isTextLine = (line: string): boolean => !(line.charCodeAt(0) > 0xff);

export const isBinaryText = ({ lines }: FileText): boolean => lines.at(-1)?.startsWith(BINARY) === true;

/** The line that gives a mode, or for a plain file the divider. */
export const MODE_LINE = 1;

export const isNameLine = (line: string): boolean => line.startsWith(NAME);

export const isFactLine = (line: string): boolean => isNameLine(line) || line.startsWith(MODE);

export const isContentLine = (line: string): boolean => isTextLine(line) || line.startsWith(BINARY);

function bareLine(line: string): string {
  const ending = line.endsWith('\r\n') ? 2 : Number(line.endsWith('\n'));
  return line.slice(line.startsWith(BOM) ? BOM.length : 0, line.length - ending);
}

/** The file that these lines describe. They are taken from the two `sources`, which hold a binary file's bytes. */
export function fileOfLines(lines: readonly string[], sources: readonly FileText[]): NamedState {
  const fact = (mark: string): string | undefined =>
    lines.findLast((line) => line.startsWith(mark))?.slice(mark.length);
  const name = fact(NAME);
  if (name === undefined) return { name: sources[0]?.name ?? '', state: ABSENT };
  const mode = (fact(MODE) ?? 'file') as FileMode;
  const binary = sources.find(({ key }) => key.startsWith(`${fact(BINARY) ?? ''} `))?.state;
  if (binary?.kind === 'bytes') return { name, state: { ...binary, mode } };
  // A last line without a newline may no longer be the last.
  const ended = withMarkOnTop(lines.filter(isTextLine), sources).map((line, at, all) =>
    line.endsWith('\n') || at === all.length - 1 ? line : `${line}\n`,
  );
  return { name, state: { kind: 'bytes', bytes: bytesOf(ended), mode } };
}

/**
 * A byte order mark belongs to the file, and not to the line that was first in one of the sources. Where only some of
 * them have one, it goes with that line.
 */
function withMarkOnTop(lines: string[], sources: readonly FileText[]): string[] {
  const firstLines = sources.flatMap((source) => source.lines.find(isTextLine) ?? []);
  const marked = new Set(firstLines.filter((line) => line.startsWith(BOM)));
  if (marked.size === 0 || lines.length === 0) return lines;
  const hasMark = firstLines.every((line) => marked.has(line)) || lines.some((line) => marked.has(line));
  // A mark further down, as in files that were joined, is part of its line.
  const inner = new Set(
    sources.flatMap((source) =>
      source.lines.filter(isTextLine).filter((line, at) => at > 0 && marked.has(line)),
    ),
  );
  const [first = '', ...rest] = lines
    .map((line, at) => (marked.has(line) && (at === 0 || !inner.has(line)) ? line.slice(BOM.length) : line))
    .filter((line) => line !== '');
  return [hasMark ? BOM + first : first, ...rest];
}
