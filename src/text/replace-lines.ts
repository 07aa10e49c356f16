import { BOM, bytesOf, linesOf } from './lines';

export interface LineReplacement {
  start: number;
  end: number;
  before: Uint8Array;
}

/** Puts `before` in place of each range of lines. The ranges come in order, and do not overlap. */
export function withLinesReplaced(contents: Uint8Array, replacements: readonly LineReplacement[]): Buffer {
  const old = linesOf(Buffer.from(contents));
  const lines = [
    ...replacements.flatMap(({ start, before }, at) => [
      old.slice(replacements[at - 1]?.end, start),
      linesOf(Buffer.from(before)),
    ]),
    old.slice(replacements.at(-1)?.end),
  ].flat();
  const ending = lines.some((line) => line.endsWith('\r\n')) ? '\r\n' : '\n';
  // A line that was the first or the last may no longer be.
  return bytesOf(
    lines.map((line, at) => {
      const unmarked =
        at > 0 && line.startsWith(BOM) && !old.includes(line, 1) ? line.slice(BOM.length) : line;
      return unmarked.endsWith('\n') || at === lines.length - 1 ? unmarked : unmarked + ending;
    }),
  );
}

/** The lines that the replacements would take out. */
export function linesReplaced(contents: Uint8Array, replacements: readonly LineReplacement[]): Buffer {
  const lines = linesOf(Buffer.from(contents));
  return bytesOf(replacements.flatMap(({ start, end }) => lines.slice(start, end)));
}
