/** What a line has besides its text, and when a difference in that is a change of the line. */
import { endingOf } from '../../text/edges';
import { BOM } from '../../text/lines';
import { type FileText, isTextLine } from './file-text';

export interface LineEnds {
  mark: string;
  ending: string;
  endingAbove: string;
  isFirst: boolean;
  isLast: boolean;
}

export function endsAt({ lines }: FileText, at: number): LineEnds {
  const line = lines[at] ?? '';
  return {
    mark: line.startsWith(BOM) ? BOM : '',
    ending: endingOf(line),
    endingAbove: endingOf(lines[at - 1] ?? ''),
    isFirst: !isTextLine(lines[at - 1] ?? ''),
    isLast: at === lines.length - 1,
  };
}

/**
 * A line has not changed if it only got or lost the file's byte order mark or last newline because a neighbour was added
 * or removed.
 */
export function areSameEnds(a: LineEnds, b: LineEnds): boolean {
  const [marked, unmarked] = a.mark ? [a, b] : [b, a];
  const isSameStart = a.mark === b.mark || (marked.isFirst && !unmarked.isFirst);
  const [ended, unended] = a.ending ? [a, b] : [b, a];
  // A line without an ending is converted along with the line above it.
  const isConverted =
    !unended.isFirst && unended.endingAbove !== ended.ending && ended.endingAbove === ended.ending;
  const isSameEnd = a.ending === b.ending || (!unended.ending && !ended.isLast && !isConverted);
  return isSameStart && isSameEnd;
}
