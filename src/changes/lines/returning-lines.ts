/**
 * Recognises the lines that come back to a file: after a revert, out of a stash, or through a merge, a rebase or a
 * squash. A line counts only where a diff with a version that had it finds it in place, never by its text alone.
 */
import { NOT_THERE, positionsBefore } from '../../text/lines';
import { hasLetters, isLongBlock } from './moved-blocks';
import { type Line, type Slot, textsOf, type Version } from './strands';

/** Of a text that the file had in many places, only the newest are looked for. */
const MOST_SLOTS = 4;

export interface ReturnSearch {
  slotsByText: ReadonlyMap<string, Slot[]>;
  /** The version that the known lines were taken from. */
  base: Version;
  /** A version with the very same contents, which is tried first. */
  twin?: Version;
  /** A session's edit writes its lines anew unless they are clearly old ones, so less is tried for it. */
  isEdit: boolean;
}

/** Returns the earlier lines for the holes in `known`, by position. */
export function returningLines(
  texts: string[],
  known: readonly (Line | undefined)[],
  search: ReturnSearch,
): Map<number, Line> {
  const found = new Map<number, Line>();
  const isHole = (at: number): boolean => at >= 0 && at < texts.length && !known[at] && !found.has(at);
  const holes: number[] = [];
  for (let at = 0; at < texts.length; at++)
    if (!known[at] && search.slotsByText.has(texts[at] ?? '')) holes.push(at);
  const isSought = (at: number): boolean =>
    isHole(at) && (hasLetters(texts[at] ?? '') || !(search.isEdit || (isHole(at - 1) && isHole(at + 1))));
  if (holes.length === 0 || (!search.twin && !holes.some(isSought))) return found;

  const used = new Set((search.isEdit ? search.base.lines : known).map((line) => line?.slot));
  const tried = new Set([search.base]);
  const next = (): Version | undefined => {
    const slots = [...new Set(holes.filter(isSought).map((at) => texts[at] ?? ''))]
      .flatMap((text) => search.slotsByText.get(text)?.slice(-MOST_SLOTS) ?? [])
      .filter((slot) => !used.has(slot));
    return likeliestVersion(slots, search.base, tried);
  };
  const mostTries = search.isEdit ? 3 : 16;
  for (let version = search.twin ?? next(); version; version = tried.size > mostTries ? undefined : next()) {
    tried.add(version);
    const { lines } = version;
    const positions = positionsBefore(textsOf(version), texts);
    const lineAt = (at: number): Line | undefined => lines[positions[at] ?? NOT_THERE];
    const isReturning = (at: number): boolean =>
      isHole(at) && lineAt(at) !== undefined && !used.has(lineAt(at)?.slot);
    /** Whether both versions go on with other lines beyond this end of a run. */
    const differsBeyond = (at: number, direction: 1 | -1): boolean =>
      isHole(at + direction) &&
      !used.has(lines[(positions[at] ?? 0) + direction]?.slot) &&
      lines[(positions[at] ?? 0) + direction] !== undefined;
    for (const start of holes) {
      if (!isReturning(start) || isReturning(start - 1)) continue;
      let end = start + 1;
      while (isReturning(end)) end++;
      const run = texts.slice(start, end);
      // A brace or a short statement amid other new lines is equal by chance.
      const isChance = run.some(hasLetters)
        ? !isLongBlock(run) && differsBeyond(start, -1) && differsBeyond(end - 1, 1)
        : isHole(start - 1) || isHole(end);
      if (isChance && version !== search.twin) continue;
      for (let at = start; at < end; at++) {
        const line = lineAt(at);
        if (line) found.set(at, line);
        used.add(line?.slot);
      }
    }
  }
  return found;
}

/** The untried version that had most of the slots with words, and of equals the newest. */
function likeliestVersion(slots: Slot[], base: Version, tried: ReadonlySet<Version>): Version | undefined {
  const inBase = new Map(
    slots.some(({ lastIn }) => lastIn === base) ? base.lines.map((line) => [line.slot, line]) : [],
  );
  const scores = new Map<Version, number>();
  for (const slot of slots) {
    // Git can swap the lines that two sides added at one place. Each is still in place in the version that added it.
    const version = inBase.get(slot)?.step.after ?? slot.lastIn;
    if (version && !tried.has(version))
      scores.set(version, (scores.get(version) ?? 0) + Number(hasLetters(slot.text)));
  }
  return [...scores].sort(([a, inA], [b, inB]) => inB - inA || b.order - a.order)[0]?.[0];
}
