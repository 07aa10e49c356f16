/**
 * Keeps a revert from destroying the only copy of what a call moved from one file to another: a block of lines, or all
 * of a file that was moved over another. Neither is recorded as a rename. All that shows is that one file gained what
 * another lost, in the same call.
 */
import type { Ledger } from '../../ledger/database/ledger';
import { changesDuring } from '../../ledger/query/changes-around';
import type { Side } from '../../model/file-state';
import { Refusal } from '../../model/refusal';
import type { ReadContent } from '../../model/side';
import { type ChangedLines, changedLines, RemovedLines, textLines } from '../lines/moved-blocks';
import { type Transition, transitionsOf } from '../lines/stretches';
import type { FileTrail } from '../trails';

type FileTransition = Transition & { trail: FileTrail };

const contentKey = (side: Side): string | undefined =>
  side.kind === 'bytes' && side.size > 0 ? side.hash : undefined;

/** The hash of a side's bytes, null for no file, or undefined if the side is unknown. */
const hashOf = (side: Side): string | null | undefined =>
  side.kind === 'bytes' ? side.hash : side.kind === 'absent' ? null : undefined;

/** Nothing is known of the lines of a change whose contents are unknown or damaged. Its file is refused anyway. */
function linesChanged(
  before: string | null | undefined,
  after: string | null | undefined,
  read: ReadContent,
): Record<'removed' | 'added', ChangedLines> {
  const linesOf = (hash: string | null): string[] => (hash === null ? [] : textLines(read(hash)));
  try {
    if (before !== undefined && after !== undefined) return changedLines(linesOf(before), linesOf(after));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
  return { removed: [], added: [] };
}

/** Maps the path of each file that one call gave something of another file to those other files. */
function moversIn(transitions: FileTransition[], read: ReadContent): Map<string, Set<FileTrail>> {
  const givers = new Map<string, Set<FileTrail>>();
  if (new Set(transitions.map(({ trail }) => trail)).size < 2) return givers;
  const byContents = new Map(transitions.map(({ before, trail }) => [contentKey(before), trail]));
  byContents.delete(undefined);
  const gone = new RemovedLines<FileTrail>();
  const gains = transitions.map((transition) => {
    const { removed, added } = linesChanged(hashOf(transition.before), hashOf(transition.after), read);
    gone.add(transition.trail, removed);
    return { ...transition, added };
  });
  for (const { trail, before, after, added } of gains) {
    const whole = contentKey(before) === contentKey(after) ? undefined : byContents.get(contentKey(after));
    for (const giver of whole ? [whole] : gone.blocksIn(added).map(({ source }) => source))
      if (giver !== trail)
        givers.set(trail.path, (givers.get(trail.path) ?? new Set<FileTrail>()).add(giver));
  }
  return givers;
}

/**
 * Finds the files that received, directly or through other files, contents of a source that the revert will not bring
 * back (`staysGone`). Maps the path of each to the path of that source.
 */
export function lostSources(
  all: readonly FileTrail[],
  selected: readonly FileTrail[],
  staysGone: (source: FileTrail) => boolean,
  read: ReadContent,
): Map<string, string> {
  const transitionsByCall = Map.groupBy(
    all.flatMap((trail) => transitionsOf(trail.receipts).map((transition) => ({ ...transition, trail }))),
    ({ receipt }) => receipt.call,
  );
  transitionsByCall.delete(null);
  const moves = new Map<number | null, ReturnType<typeof moversIn>>();

  const takers = new Map<FileTrail, Set<string>>();
  const reached = new Map(selected.map((trail) => [trail.path, trail]));
  for (const { path, receipts } of reached.values()) {
    for (const { call } of receipts) {
      if (!moves.has(call)) moves.set(call, moversIn(transitionsByCall.get(call) ?? [], read));
      for (const giver of moves.get(call)?.get(path) ?? []) {
        takers.set(giver, (takers.get(giver) ?? new Set<string>()).add(path));
        if (!reached.has(giver.path)) reached.set(giver.path, giver);
      }
    }
  }

  const takersOf = new Map([...takers].map(([{ path }, paths]) => [path, paths]));
  const lost = new Map<string, string>();
  const passOn = (giver: string, source: string): void => {
    for (const taker of takersOf.get(giver) ?? []) if (!lost.has(taker)) lost.set(taker, source);
  };
  for (const source of takers.keys()) if (staysGone(source)) passOn(source.path, source.path);
  for (const [path, source] of lost) passOn(path, source);
  return lost;
}

/**
 * Finds the files that received what somebody else wrote while the call ran. The source looked the same at the call's
 * start and end, so the session has no change of it to take back. Maps the path of each to the path of that source.
 */
export function unseenSources(
  all: readonly FileTrail[],
  selected: readonly FileTrail[],
  { ledger, read }: { ledger: Ledger; read: ReadContent },
): Map<string, string> {
  const own = new Set<number | null>(all.flatMap(({ receipts }) => receipts.map(({ id }) => id)));
  const transitions = selected.flatMap(({ path, receipts }) =>
    transitionsOf(receipts).map((transition) => ({ ...transition, path })),
  );
  const lost = new Map<string, string>();
  for (const [call, takers] of Map.groupBy(transitions, ({ receipt }) => receipt.call)) {
    const unseen = (call === null ? [] : changesDuring(ledger, call)).filter(
      ({ found, receipt }) => found === undefined && !own.has(receipt),
    );
    if (unseen.length === 0) continue;
    const gone = new RemovedLines<string>();
    for (const { path, before, after } of unseen) gone.add(path, linesChanged(after, before, read).removed);
    for (const { path, before, after } of takers) {
      const source =
        unseen.find((change) => change.after === contentKey(after))?.path ??
        gone.blocksIn(linesChanged(hashOf(before), hashOf(after), read).added)[0]?.source;
      if (source !== undefined) lost.set(path, source);
    }
  }
  return lost;
}
