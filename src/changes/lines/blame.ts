/** Which recorded change wrote each line. */
import type { Side } from '../../model/file-state';
import type { Receipt } from '../../model/receipt';
import type { ReadContent } from '../../model/side';
import { NOT_THERE, positionsBefore } from '../../text/lines';
import type { LineHistory, Loss, Moment } from './line-history';
import { bareLines, changedLines, RemovedLines, textLines, unindented } from './moved-blocks';

/** Calls that overlap can each seem to have moved a line from the other, so the chase has to end somewhere. */
const MOST_MOVES = 500;

/** A line of the blamed file, and where it stands in an earlier text. */
interface Traced {
  line: number;
  at: number;
}

/** Lines whose authors are still sought, and a text that holds them. */
interface Sought {
  traced: Traced[];
  lines: string[];
  /** Null for no file, and for the blamed contents, which need not be in the record. */
  hash: string | null;
}

/** Where to go on looking for some lines, and how often they have been followed to another path. */
interface Search extends Moment, Omit<Sought, 'lines'> {
  moves: number;
}

const hashOf = (side: Side): string | null => (side.kind === 'bytes' ? side.hash : null);

/**
 * For each line of `contents`, the receipt that wrote it. A line has none if it appeared between two receipts, in a
 * change that is unattributed or has unknown contents, in a file that arrived from elsewhere, or through git.
 */
export function blameLines(
  contents: Buffer,
  path: string,
  history: LineHistory,
  read: ReadContent,
): (Receipt | undefined)[] {
  const blamed = bareLines(contents);
  const authors = new Array<Receipt | undefined>(blamed.length).fill(undefined);
  const linesOf = (hash: string | null): string[] => (hash === null ? [] : textLines(read(hash)));

  /** The same lines in an earlier text, and those that it does not have. */
  function goBack({ traced, lines }: Sought, hash: string | null): Sought & { added: Traced[] } {
    const earlier = linesOf(hash);
    const positions = positionsBefore(earlier, lines);
    return {
      traced: traced
        .map(({ line, at }) => ({ line, at: positions[at] ?? NOT_THERE }))
        .filter(({ at }) => at !== NOT_THERE),
      added: traced.filter(({ at }) => positions[at] === NOT_THERE),
      lines: earlier,
      hash,
    };
  }

  /** Names the author of the lines that the receipt wrote, hands those from other files to `follow`, and returns the rest. */
  function goThrough(receipt: Receipt, later: Sought, follow: (loss: Loss, moved: Traced[]) => void): Sought {
    const source = history.sourceOf(receipt);
    const before = source?.removal.before ?? receipt.before;
    if (receipt.gitOperation !== null || before.kind === 'unknown' || receipt.after.kind === 'unknown')
      return later;
    const isAt = (side: Side): boolean => later.hash !== null && later.hash === hashOf(side);
    // Calls that overlap each report the change, and the later report has already led back to before it.
    if (receipt.attribution === 'shared' && isAt(before)) return later;
    const after = isAt(receipt.after) ? later : goBack(later, hashOf(receipt.after));
    if (after.traced.length === 0 || after.hash === hashOf(before)) return after;

    const losses = history.lossesBeside(receipt);
    // A file that took another's place came as a whole, whatever lines the two had in common.
    const whole = source ? undefined : losses.find(({ held, left }) => held === after.hash && left === null);
    if (whole) {
      follow(whole, after.traced);
      return { ...after, traced: [] };
    }

    const earlier = goBack(after, hashOf(before));
    const moves =
      earlier.added.length > 0 ? movesInto(after.lines, earlier.lines, losses, linesOf) : undefined;
    // Without the other half of a rename, the lines that it brought cannot be told from new ones.
    const isAuthor =
      receipt.origin && !receipt.arrived && !receipt.restored && (source ?? receipt.movedFrom === null);
    for (const [loss, group] of Map.groupBy(earlier.added, ({ at }) => moves?.get(at)?.loss)) {
      const moved = group.map(({ line, at }) => ({ line, at: moves?.get(at)?.at ?? at }));
      if (loss === 'same file') earlier.traced = earlier.traced.concat(moved);
      else if (loss) follow(loss, moved);
      else if (isAuthor) for (const { line } of group) authors[line] = receipt;
    }
    return earlier;
  }

  const everyLine = blamed.map((_, line) => ({ line, at: line }));
  const searches: Search[] = [
    { path, count: history.receiptsAt(path).length, hash: null, traced: everyLine, moves: 0 },
  ];
  for (const { path, count, hash, traced, moves } of searches) {
    const searchAt = (moment: Moment | undefined, hash: string | null, traced: Traced[]): void => {
      if (moment && traced.length > 0 && moves < MOST_MOVES)
        searches.push({ ...moment, hash, traced, moves: moves + 1 });
    };
    let sought: Sought = { traced, hash, lines: hash === null ? blamed : linesOf(hash) };
    for (const receipt of history.receiptsAt(path).slice(0, count).reverse()) {
      sought = goThrough(receipt, sought, (loss, moved) => {
        searchAt(loss.moment(), loss.held, moved);
      });
      searchAt(history.sourceOf(receipt), sought.hash, sought.traced);
      if (sought.traced.length === 0 || receipt.movedFrom !== null) break;
    }
  }
  return authors;
}

type LineSource = Loss | 'same file';

/** For each line of `after` that the change moved there, where it stood before. */
function movesInto(
  after: string[],
  before: string[],
  losses: Loss[],
  linesOf: (hash: string | null) => string[],
): Map<number, { loss: LineSource; at: number }> {
  const { added, removed } = changedLines(before, after);
  const wanted = new Set(added);
  const gone = new RemovedLines<LineSource>();
  gone.add('same file', removed);
  for (const loss of losses) {
    const held = linesOf(loss.held);
    if (held.some((line) => wanted.has(unindented(line))))
      gone.add(loss, changedLines(held, linesOf(loss.left)).removed);
  }
  const moves = new Map<number, { loss: LineSource; at: number }>();
  for (const { source, from, start, length } of gone.blocksIn(added))
    for (let offset = 0; offset < length; offset++)
      moves.set(start + offset, { loss: source, at: from + offset });
  return moves;
}
