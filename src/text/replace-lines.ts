import type { Edges } from '../model/hunk';
import { edgesOf, endingOf, joinLines, withoutMark } from './edges';
import { bytesOf, linesOf } from './lines';

export interface LineReplacement {
  start: number;
  end: number;
  before: Uint8Array;
  edges: Partial<Edges>;
}

/** Puts `before` in place of each range of lines. The ranges come in order, and do not overlap. */
export function withLinesReplaced(contents: Uint8Array, replacements: readonly LineReplacement[]): Buffer {
  const old = linesOf(Buffer.from(contents));
  const edges = { ...edgesOf(old[0], old.at(-1)), ...replacements[0]?.edges, ...replacements.at(-1)?.edges };
  if (old[0]) old[0] = withoutMark(old[0]);
  const lines = [
    ...replacements.flatMap(({ start, before }, at) => [
      old.slice(replacements[at - 1]?.end, start),
      linesOf(Buffer.from(before)),
    ]),
    old.slice(replacements.at(-1)?.end),
  ].flat();
  return joinLines(lines, edges, old.find(endingOf));
}

/** The lines that the replacements would take out. */
export function linesReplaced(contents: Uint8Array, replacements: readonly LineReplacement[]): Buffer {
  const lines = linesOf(Buffer.from(contents));
  return bytesOf(replacements.flatMap(({ start, end }) => lines.slice(start, end)));
}
