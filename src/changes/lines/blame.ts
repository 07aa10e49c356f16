/** Which recorded change wrote each line. */
import type { Side } from '../../model/file-state';
import type { Receipt } from '../../model/receipt';
import type { ReadContent } from '../../model/side';
import { NOT_THERE, positionsBefore } from '../../text/lines';
import { EarlierLosses } from './earlier-losses';
import type { LineHistory, Loss, Moment } from './line-history';
import {
  bareLines,
  type ChangedLines,
  changedLines,
  type MovedBlock,
  RemovedLines,
  textLines,
  unindented,
} from './moved-blocks';
import { Searches, type Traced } from './searches';

/** Lines whose authors are still sought, and a text that holds them. */
interface Sought {
  traced: Traced[];
  lines: string[];
  /** Null for no file, and for the blamed contents, which need not be in the record. */
  hash: string | null;
}

/** Hands lines over to the moment before a loss. They are given by where they stood then. */
type Follow = (loss: Loss, moved: Traced[]) => void;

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
  const earlierLosses = new EarlierLosses(history, linesOf);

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

  /** Of lines that are new in a text, follows those that the lineages had removed before the moment, and returns the rest. */
  function followPutBack(text: Sought, roots: number[], moment: Moment, follow: Follow): Traced[] {
    if (text.traced.length === 0 || roots.length === 0) return text.traced;
    const whole = earlierLosses.ofContents(text.hash, roots, moment);
    if (whole) {
      follow(whole, text.traced);
      return [];
    }
    const added: ChangedLines = text.lines.map(() => undefined);
    for (const { at } of text.traced) added[at] = unindented(text.lines[at] ?? '');
    const gone = new RemovedLines<Loss>();
    for (const loss of earlierLosses.ofLines(
      added.filter((line) => line !== undefined),
      roots,
      moment,
    ))
      gone.add(loss, changedLines(linesOf(loss.held), linesOf(loss.left)).removed);
    const bySource = groupBySource(text.traced, gone.blocksIn(added));
    for (const [loss, moved] of bySource) if (loss) follow(loss, moved);
    return bySource.get(undefined) ?? [];
  }

  /**
   * Names the author of the lines that the receipt wrote, hands those from other places to `follow`, and returns the
   * rest. `moment` is the one before the receipt.
   */
  function goThrough(receipt: Receipt, moment: Moment, later: Sought, follow: Follow): Sought {
    const source = history.sourceOf(receipt);
    const before = source?.removal.before ?? receipt.before;
    if (receipt.gitOperation !== null || before.kind === 'unknown' || receipt.after.kind === 'unknown')
      return later;
    const isAt = (side: Side): boolean => later.hash !== null && later.hash === hashOf(side);
    // Calls that overlap each report the change, and the later report has already led back to before it.
    if (receipt.attribution === 'shared' && isAt(before)) return later;
    const after = isAt(receipt.after) ? { ...later, added: [] } : goBack(later, hashOf(receipt.after));
    // A revert has no receipt, so what it brought back shows as written between two.
    if (after.added.length > 0) {
      const since = { ...moment, count: moment.count + 1 };
      followPutBack({ ...later, traced: after.added }, history.revertedSince(receipt), since, follow);
    }
    if (after.traced.length === 0 || after.hash === hashOf(before)) return after;

    const losses = history.lossesBeside(receipt);
    // A file that took another's place came as a whole, whatever lines the two had in common.
    const whole = source ? undefined : losses.find(({ held, left }) => held === after.hash && left === null);
    if (whole) {
      follow(whole, after.traced);
      return { ...after, traced: [] };
    }

    const earlier = goBack(after, hashOf(before));
    if (earlier.added.length === 0) return earlier;
    const bySource = groupBySource(earlier.added, movesInto(after.lines, earlier.lines, losses, linesOf));
    for (const [loss, moved] of bySource) {
      if (loss === 'same file') earlier.traced = earlier.traced.concat(moved);
      else if (loss) follow(loss, moved);
    }
    const root = history.rootOf(receipt);
    const unmoved = { ...after, traced: bySource.get(undefined) ?? [] };
    const written = followPutBack(unmoved, root === null ? [] : [root], source ?? moment, follow);
    // Without the other half of a rename, the lines that it brought cannot be told from new ones.
    const isAuthor =
      receipt.origin && !receipt.arrived && !receipt.restored && (source ?? receipt.movedFrom === null);
    if (isAuthor) for (const { line } of written) authors[line] = receipt;
    return earlier;
  }

  const searches = new Searches(blamed.length);
  const everyLine = blamed.map((_, line) => ({ line, at: line }));
  searches.add({ path, count: history.receiptsAt(path).length }, null, everyLine);
  const follow: Follow = (loss, moved) => {
    searches.add(loss.moment(), loss.held, moved);
  };
  for (let search = searches.takeLatest(); search; search = searches.takeLatest()) {
    const { path, hash, traced } = search;
    let sought: Sought = { traced, hash, lines: hash === null ? blamed : linesOf(hash) };
    for (const [count, receipt] of [...history.receiptsAt(path).slice(0, search.count).entries()].reverse()) {
      sought = goThrough(receipt, { path, count }, sought, follow);
      searches.add(history.sourceOf(receipt), sought.hash, sought.traced);
      if (sought.traced.length === 0 || receipt.movedFrom !== null) break;
      sought = { ...sought, traced: sought.traced.concat(searches.takeAt({ path, count }, sought.hash)) };
    }
  }
  return authors;
}

/** Groups lines by the source of their block, each with where it stood there. The others stay as they are. */
function groupBySource<Source>(
  traced: Traced[],
  blocks: MovedBlock<Source>[],
): Map<Source | undefined, Traced[]> {
  const blockAt = new Map<number, MovedBlock<Source>>();
  for (const block of blocks)
    for (let offset = 0; offset < block.length; offset++) blockAt.set(block.start + offset, block);
  const groups = new Map<Source | undefined, Traced[]>();
  for (const { line, at } of traced) {
    const block = blockAt.get(at);
    const group = groups.get(block?.source) ?? [];
    group.push({ line, at: block ? block.from + at - block.start : at });
    groups.set(block?.source, group);
  }
  return groups;
}

type LineSource = Loss | 'same file';

/** The blocks of `after` that the change moved there. */
function movesInto(
  after: string[],
  before: string[],
  losses: Loss[],
  linesOf: (hash: string | null) => string[],
): MovedBlock<LineSource>[] {
  const { added, removed } = changedLines(before, after);
  const wanted = new Set(added);
  const gone = new RemovedLines<LineSource>();
  gone.add('same file', removed);
  for (const loss of losses) {
    const held = linesOf(loss.held);
    if (held.some((line) => wanted.has(unindented(line))))
      gone.add(loss, changedLines(held, linesOf(loss.left)).removed);
  }
  return gone.blocksIn(added);
}
