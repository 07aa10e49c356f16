/** Measures, cuts and wraps text by the columns that it takes in a terminal. Escape it first. */
import type * as StringWidth from 'string-width';

/** For a terminal that reports no size, as one without a window does. */
const USUAL_COLUMNS = 80;

/** Each of these takes one column. Unicode's tables cost a fifth of a command's start, so only other text loads them. */
const SIMPLE_TEXT = /^[ -~·…]*$/;

let stringWidth: typeof StringWidth.default | undefined;
let segmenter: Intl.Segmenter | undefined;

export function widthOf(text: string): number {
  if (SIMPLE_TEXT.test(text)) return text.length;
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- `import()` would make printing asynchronous
  stringWidth ??= (require('string-width') as typeof StringWidth).default;
  return stringWidth(text);
}

/** Infinity for a pipe or a file, whose lines are neither cut nor wrapped. */
export const columnsOf = (stream: NodeJS.WriteStream): number =>
  stream.isTTY ? stream.columns || USUAL_COLUMNS : Infinity;

export const padded = (text: string, width: number): string =>
  text + ' '.repeat(Math.max(width - widthOf(text), 0));

/** The text in pieces of at most `width` columns, each of at least one character. It reads only as far as asked. */
export function* piecesOf(text: string, width: number): Generator<string> {
  let [piece, taken] = ['', 0];
  for (const character of charactersOf(text)) {
    const columns = widthOf(character);
    if (taken > 0 && taken + columns > width) {
      yield piece;
      [piece, taken] = ['', 0];
    }
    piece += character;
    taken += columns;
  }
  yield piece;
}

const SEGMENTED_AT_ONCE = 512;

/** Segments a little at a time, because each step of `Intl.Segmenter` takes time in proportion to its whole text. */
function* charactersOf(text: string): Generator<string> {
  if (SIMPLE_TEXT.test(text)) return yield* text;
  segmenter ??= new Intl.Segmenter();
  let unfinished = '';
  for (let start = 0; start < text.length;) {
    const splitsPair = (text.codePointAt(start + SEGMENTED_AT_ONCE - 1) ?? 0) > 0xffff;
    const end = start + SEGMENTED_AT_ONCE + Number(splitsPair);
    const found = Array.from(
      segmenter.segment(unfinished + text.slice(start, end)),
      ({ segment }) => segment,
    );
    unfinished = found.pop() ?? '';
    yield* found;
    start = end;
  }
  if (unfinished !== '') yield unfinished;
}

export function fits(text: string, width: number): boolean {
  if (width === Infinity) return true;
  if (SIMPLE_TEXT.test(text)) return text.length <= width;
  const [first = ''] = piecesOf(text, width);
  return first === text && widthOf(first) <= width;
}

/** Ends in an ellipsis if something is left out. */
export function cut(text: string, width: number): string {
  if (fits(text, width)) return text;
  const [start = ''] = piecesOf(text, width - 1);
  return `${start.trimEnd()}…`;
}

/**
 * Breaks at spaces, and within what is wider than a line, since some scripts have no spaces. By default a path stays
 * whole, so that it can still be copied or clicked.
 */
export function wrapped(text: string, width: number, paths: 'keep' | 'break' = 'keep'): string[] {
  if (fits(text, width)) return [text];
  const lines: string[] = [];
  let line = '';
  for (const word of text.split(/(?<! )(?= )/)) {
    const bare = word.trimStart();
    if (fits(line + word, width)) line += word;
    else if (fits(bare, width) || (paths === 'keep' && /[\\/]/.test(word))) {
      if (line !== '') lines.push(line);
      line = bare;
    } else {
      const pieces = [...piecesOf(line + word, width)].map((piece, at) =>
        at > 0 ? piece.trimStart() : piece,
      );
      line = pieces.pop() ?? '';
      for (const piece of pieces) lines.push(piece.trimEnd());
    }
  }
  return [...lines, line];
}

/** At most `most` lines, none wider than `width`. */
export function paragraph(text: string, width: number, most: number): string[] {
  const lines = wrapped(cut(text, width * most), width, 'break');
  if (lines.length <= most) return lines;
  return [...lines.slice(0, most - 1), cut(`${lines[most - 1] ?? ''}…`, width)];
}
