/** Finds what the person typed inside a session's uncommitted lines. Without it, those would go in with holes. */
import { once } from '../../model/maps';
import { isTextLine } from '../lines/file-text';
import { beforeEndingChanged, type Line, type Slot, type Step } from '../lines/strands';

/**
 * Returns a test for a line that no session wrote. It passes if it was put between two of the session's lines, or in
 * place of the first or last of them. `isOwn` tells the session's uncommitted lines.
 */
export function innerEditTest(
  isOwn: (line: Line) => boolean,
  committed: ReadonlySet<Slot>,
): (line: Line) => boolean {
  const found = new Map<Step, Set<Line>>();
  const isInner = (line: Line): boolean =>
    !line.step.edit &&
    !committed.has(line.slot) &&
    isTextLine(line.slot.text) &&
    once(found, line.step, () => innerEditsOf(line.step, belongs)).has(line);
  const belongs = (line: Line | undefined): boolean =>
    line !== undefined && (isOwn(beforeEndingChanged(line)) || isInner(beforeEndingChanged(line)));
  return isInner;
}

function innerEditsOf(step: Step, belongs: (line: Line | undefined) => boolean): Set<Line> {
  const inner = new Set<Line>();
  const [before, after] = [step.before.lines, step.after.lines];
  const positions = new Map(before.map(({ slot }, at) => [slot, at]));
  for (let start = 0, end = 0; start < after.length; start = ++end) {
    while (after[end]?.step === step) end++;
    if (end === start) continue;
    const [above, below] = [after[start - 1], after[end]];
    const [from, to] = [
      above && positions.get(above.slot),
      below ? positions.get(below.slot) : before.length,
    ];
    if (from === undefined || to === undefined) continue;
    const [typed, replaced] = [after.slice(start, end), before.slice(from + 1, to)];
    if (!replaced.every(belongs)) continue;
    // At an edge, what goes beyond the replaced lines is the person's own addition.
    const [isBelowOwn, isAboveOwn] = [belongs(above), belongs(below)];
    typed.forEach((line, at) => {
      const isInside =
        (isBelowOwn && (isAboveOwn || at < replaced.length)) ||
        (isAboveOwn && typed.length - at <= replaced.length);
      if (isInside) inner.add(line);
    });
  }
  return inner;
}
