/** Finds the uncommitted lines of others that a trail's changes destroyed. No diff against `HEAD` shows those. */
import { isConflictMarker } from '../../text/conflicts';
import { wordsOf } from '../../text/layout';
import { isContentLine } from '../lines/file-text';
import { hasLetters, textLines } from '../lines/moved-blocks';
import { pieceOfRemoval } from '../lines/owned-diff';
import { type Removal, textsOf, type Version } from '../lines/strands';
import type { Look } from './look';
import type { OwnLine, OwnLines } from './own-pieces';
import type { Survey, SurveyPlan } from './survey';

export interface ErasedLine extends Pick<OwnLine, 'receipt' | 'key'> {
  /** As `wordsOf` gives it. */
  words: string;
  /** The root that owned it. Null for the person. */
  root: number | null;
}

/** Past this many lines, only whole lines are looked for in other versions, which takes no search. */
const MOST_SEARCHED = 200;

export function erasedLines(
  look: Look,
  { repository, family }: SurveyPlan,
  found: Survey,
  own: OwnLines,
): ErasedLine[] {
  const diffs = [
    ...found.uncommitted.flatMap(({ working, staged }) => [...working, ...staged]),
    ...found.commits.flatMap((each) => each.diffs),
    ...found.stashes.flatMap((each) => each.diffs),
  ];
  const versions = new Set(diffs.flatMap(({ from, to }) => [from.version, to.version]));
  const kept = new Set([...versions].flatMap(({ lines }) => lines.map(({ slot }) => slot)));
  const removals = found.weave.edits.flatMap(({ edit, removals: its = [] }) =>
    edit && own.receiptIn(edit) ? its : [],
  );
  const wordsIn = new Map<object, Set<string>>();
  let erased = removals.filter(
    (removal) => !kept.has(removal.line.slot) && isOthersWork(removal) && !isReworded(removal, wordsIn),
  );
  if (erased.length === 0 || !found.isComplete) return [];

  const withoutThoseIn = (texts: string[], only?: Version): void => {
    const isThere = wordSearch(texts, erased.length);
    erased = erased.filter(
      ({ line, step }) => (only && only !== step.after) || !isThere(wordsOf(line.slot.text)),
    );
  };
  for (const version of versions) withoutThoseIn(textsOf(version));
  for (const after of new Set(erased.map(({ step }) => step.after))) withoutThoseIn(textsOf(after), after);
  const older = erased.length > 0 ? (repository?.olderBlobs(family.names) ?? []) : [];
  repository?.blobs.fetch(older);
  for (const state of older.map((blob) => repository?.blobs.stateOf(blob)))
    if (state?.kind === 'bytes' && erased.length > 0) withoutThoseIn(textLines(state.bytes));

  return erased.map((removal) => ({
    receipt: own.receiptIn(removal.edit)?.id ?? 0,
    key: pieceOfRemoval(removal).key,
    words: wordsOf(removal.line.slot.text),
    root: removal.line.owner ? look.rootOf(removal.line.owner.receipts[0]) : null,
  }));
}

/** Returns a test of whether the text has a line's words, in any layout. `count` is how often it will be asked. */
export function wordSearch(lines: string[], count: number): (words: string) => boolean {
  const wordsByLine = lines.map(wordsOf);
  const whole = new Set(wordsByLine);
  const joined =
    count > MOST_SEARCHED
      ? ''
      : ` ${wordsByLine
          .map((words) => words.trim())
          .filter(Boolean)
          .join(' ')} `;
  // A single word occurs anywhere by chance.
  return (words) => whole.has(words) || (words.trim().includes(' ') && joined.includes(words));
}

function isOthersWork({ line: { owner, slot, step }, edit, putBackBy }: Removal): boolean {
  const isWork = isContentLine(slot.text) && hasLetters(slot.text) && !isConflictMarker(slot.text);
  // A line that a session's own change brought without owning it came out of git.
  const isFromGit = !owner && step.edit !== undefined;
  return isWork && !isFromGit && !putBackBy && owner?.root !== edit.root;
}

/**
 * Replacing another root's line is ordinary work, which that root's row reports. A line of the person's counts as
 * edited if its replacement has half of its words.
 */
function isReworded({ line, replacement, edit }: Removal, known: Map<object, Set<string>>): boolean {
  const split = (text: string): string[] => text.match(/[a-z0-9\x80-\xff]+/gi) ?? [];
  let written = known.get(replacement);
  written ??= new Set(replacement.flatMap(({ owner, slot }) => (owner === edit ? split(slot.text) : [])));
  known.set(replacement, written);
  const words = split(line.slot.text);
  return line.owner ? written.size > 0 : words.filter((word) => written.has(word)).length * 2 >= words.length;
}
