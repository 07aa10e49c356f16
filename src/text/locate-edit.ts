/** Finds an edit in a file that something else has changed too. All texts are `plain`. */
import type { Replacement } from '../model/edit-account';
import { type Hunk, hunksBetween } from './lines';
import { mergeLines } from './merge';
import { applyReplacements, leadsTo, withFinalNewline } from './replacements';

export const linesIn = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** The file without the edit. It is `exact` if the replacements lead from it to the file as it is, and no other does. */
export interface Located {
  before: string;
  isExact: boolean;
}

/** `watched` is the file when the call began, if it was there and was read. Undefined if the edit cannot be found. */
export function locateEdit(
  watched: string | undefined,
  replacements: readonly Replacement[],
  after: string,
): Located | undefined {
  const expected = watched === undefined ? undefined : resultIn(watched, replacements);
  const isProven = (before: string | undefined): before is string =>
    before !== undefined && leadsTo(before, replacements, after);

  const merged =
    watched === undefined || expected === undefined ? undefined : merge(expected, watched, after);
  if (isProven(merged)) {
    // Where a replace-all's new text stands more often than expected, we cannot tell who wrote it there.
    const isExact = replacements.every(
      ({ all, new: added }) => !all || (added !== '' && count(after, added) <= count(expected ?? '', added)),
    );
    return { before: merged, isExact };
  }
  const reversed = reverse(after, replacements, watched ?? '');
  if (isProven(reversed)) return { before: reversed, isExact: !replacements.some(({ all }) => all) };

  if (watched === undefined || expected === undefined) return undefined;
  const before = withoutLinesNearEdit(watched, expected, after);
  return before === undefined ? undefined : { before, isExact: false };
}

/** A patch's result gets a final newline that is no part of any hunk, and that must not pass for the edit's place. */
function resultIn(watched: string, replacements: readonly Replacement[]): string | undefined {
  const result = applyReplacements(watched, replacements);
  const isPatch = replacements.some(({ hunk }) => hunk);
  return isPatch && watched !== withFinalNewline(watched) ? result?.replace(/\n$/, '') : result;
}

const merge = (base: string, ours: string, theirs: string): string | undefined =>
  mergeLines(Buffer.from(base), Buffer.from(ours), Buffer.from(theirs))?.toString();

const count = (text: string, piece: string): number => text.split(piece).length - 1;

/** Puts the old texts back, if each new text can only be the edit's. */
function reverse(after: string, replacements: readonly Replacement[], watched: string): string | undefined {
  let text = replacements.some(({ hunk }) => hunk) ? withFinalNewline(after) : after;
  for (const { old, new: added, all } of replacements.toReversed()) {
    const found = added === '' ? 0 : count(text, added);
    const wasThere = count(watched, added) > count(old, added);
    if (found === 0 || (found > 1 && !all) || wasThere) return undefined;
    text = text.replaceAll(added, () => old);
  }
  return text;
}

const withoutLayout = (lines: string[]): string => lines.join('').replace(/[\s,;'"`]/g, '');

/**
 * For an edit whose own lines were rewritten, as by a formatter. It gets each change at its place, and each change of
 * layout alone. Undefined if nothing has changed at its place.
 */
function withoutLinesNearEdit(watched: string, expected: string, after: string): string | undefined {
  const [old, now] = [linesIn(watched), linesIn(after)];
  const places = hunksBetween(old, linesIn(expected));
  const changes = hunksBetween(old, now);
  let next = 0;
  const isAtPlace = ({ start, end }: Hunk): boolean => {
    while ((places[next]?.end ?? Infinity) < start) next++;
    return (places[next]?.start ?? Infinity) <= end;
  };
  const atPlace = new Set(changes.filter(isAtPlace));
  if (atPlace.size === 0) return undefined;

  const pieces: string[][] = [];
  let done = 0;
  for (const change of changes) {
    const [removed, added] = [old.slice(change.start, change.end), now.slice(change.newStart, change.newEnd)];
    if (!atPlace.has(change) && withoutLayout(removed) !== withoutLayout(added)) continue;
    pieces.push(now.slice(done, change.newStart), removed);
    done = change.newEnd;
  }
  return [...pieces, now.slice(done)].flat().join('');
}
