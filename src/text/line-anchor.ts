/** Finds a line again after its text was edited, also by a program that we did not watch. */

const CONTEXT_LINES = 3;
/** More than the context on one side, so that a moved line is followed, and less than both, so that an edited one stays. */
const WORDS_WEIGHT = CONTEXT_LINES + 1;

/** A line with its neighbours, nearest first. Null stands for a place beyond the text's ends. */
export interface LineAnchor {
  line: number;
  text: string;
  above: (string | null)[];
  below: (string | null)[];
}

export function anchorAt(lines: readonly string[], line: number): LineAnchor {
  const beside = (step: number): (string | null)[] =>
    Array.from({ length: CONTEXT_LINES }, (_, distance) => lines[line + step * (distance + 1)] ?? null);
  return { line, text: lines[line] ?? '', above: beside(-1), below: beside(1) };
}

/**
 * The anchor at the line that fits it best, and among equals the nearest. If the line itself is not there, the anchor
 * goes on describing it, so that it is found again after a paste or an undo.
 */
export function followAnchor(
  anchor: LineAnchor,
  lines: readonly string[],
): { anchor: LineAnchor; isFound: boolean } {
  const text = anchor.text.trim();
  const textWeight = /[\p{L}\p{N}]/u.test(text) ? WORDS_WEIGHT : 1;
  const agreeing = (line: number, step: number, context: (string | null)[]): number => {
    const differs = context.findIndex(
      (expected, distance) => lines[line + step * (distance + 1)]?.trim() !== expected?.trim(),
    );
    return differs < 0 ? context.length : differs;
  };

  let best = { line: 0, score: -1, isFound: false };
  lines.forEach((candidate, line) => {
    const isSame = candidate.trim() === text;
    const [above, below] = [agreeing(line, -1, anchor.above), agreeing(line, 1, anchor.below)];
    const score = (isSame ? textWeight : 0) + above + below;
    const isNearer = Math.abs(line - anchor.line) < Math.abs(best.line - anchor.line);
    if (score > best.score || (score === best.score && isNearer))
      best = { line, score, isFound: isSame || (above > 0 && below > 0) };
  });
  const { line, isFound } = best;
  return { anchor: isFound ? anchorAt(lines, line) : { ...anchor, line }, isFound };
}
