/** What happened to a change's lines afterwards, beyond what a merge of its own file shows. */
import { basename } from 'node:path';
import { receiptsAt } from '../../ledger/query/receipts';
import type { Side } from '../../model/file-state';
import type { Receipt } from '../../model/receipt';
import { Refusal } from '../../model/refusal';
import { stateOfSide } from '../../model/side';
import type { Area } from './area';
import type { CurrentFile } from './current-files';
import { countLines, linesIn, newLines, type Step } from './line-counts';
import type { Surroundings } from './surroundings';
import { mayHaveMovedTest } from './whereabouts';

export class OtherWriters {
  /** For each area, the files changed since that hold each line. Made only when a line is missed. */
  private readonly holdersByArea = new Map<Area, Map<string, string[]>>();
  private readonly filesByPath: Map<string, CurrentFile>;

  /** `files` are all that the session changed. */
  constructor(
    private readonly surroundings: Surroundings,
    private readonly files: readonly CurrentFile[],
  ) {
    this.filesByPath = new Map(files.map((file) => [file.path, file]));
  }

  /** Refuses to remove what had gone, and was then written again by a change that is not being reverted. */
  expectNotWrittenAgain(file: CurrentFile, { before: written, after: now }: Step): void {
    const own = new Set(file.receipts.map(({ id }) => id));
    const later = receiptsAt(this.surroundings.ledger, file.path).filter(
      ({ id, time }) => !own.has(id) && time > file.last.time,
    );
    if (later.length === 0) return;
    const removed = newLines({ before: written, after: now });
    const hasMoved = file.last.path !== file.path;
    // A call may have several receipts of the path. `start` is what it found there.
    const writesThem = (
      { before, after, gitOperation, attribution, movedFrom }: Receipt,
      start: Side,
    ): boolean => {
      if (gitOperation !== null || attribution === 'shared' || movedFrom !== null) return false;
      if (start.kind === 'absent' && (hasMoved || written.kind === 'absent')) return !hasMoved;
      if (before.kind === 'unknown') return false;
      const [found, had, has] = [this.linesOfSide(start), this.linesOfSide(before), this.linesOfSide(after)];
      return removed.some((line) => has.has(line) && !had.has(line) && !found.has(line));
    };
    for (const ofCall of Map.groupBy(later, ({ call, id }) => call ?? `receipt ${id}`).values()) {
      if (ofCall.some((receipt) => writesThem(receipt, (ofCall[0] ?? receipt).before)))
        throw new Refusal('conflict: a later change has written the same lines again');
    }
  }

  /** Refuses if half of a block that is missing from the file has turned up in another. */
  expectNotMovedOut({ path }: CurrentFile, missingBlocks: readonly string[][]): void {
    const area = missingBlocks.length > 0 && this.surroundings.areaOf(path);
    if (!area) return;
    const holders = this.holdersByArea.get(area) ?? this.indexLines(area);
    this.holdersByArea.set(area, holders);
    for (const block of missingBlocks) {
      const found = Map.groupBy(
        block.flatMap((line) => holders.get(line) ?? []),
        (holder) => holder,
      );
      for (const [holder, lines] of found) {
        if (holder !== path && lines.length * 2 >= block.length)
          throw new Refusal(`conflict: lines that the session wrote are now in ${basename(holder)}`);
      }
    }
  }

  /** Leaves out the lines that a file had before, and those that the session's own changes of it account for. */
  private indexLines(area: Area): Map<string, string[]> {
    const { since, ledger } = this.surroundings;
    const mayHaveMoved = mayHaveMovedTest(
      this.files.map(({ path }) => ({ path, time: since })),
      this.surroundings,
    );
    const touched = [...area.allFiles()]
      .filter(([path, file]) => mayHaveMoved(path, file))
      .map(([path]) => path);
    const committed = area.committedEarlier(touched);
    const holders = new Map<string, string[]>();
    for (const path of touched) {
      const lines = countLines(this.surroundings.bytesAt(path) ?? Buffer.alloc(0));
      const then = receiptsAt(ledger, path).findLast(({ time }) => Date.parse(time) < since);
      const own = this.filesByPath.get(path)?.receipts ?? [];
      const sides = [
        ...(then ? [then.after] : []),
        ...own.filter(({ time }) => Date.parse(time) <= since).map(({ before }) => before),
      ];
      for (const known of [
        countLines(committed.get(path) ?? Buffer.alloc(0)),
        ...sides.map((side) => this.linesOfSide(side)),
      ])
        for (const line of known.keys()) lines.delete(line);
      for (const { before, after } of own) {
        const had = this.linesOfSide(before);
        for (const line of this.linesOfSide(after).keys()) if (!had.has(line)) lines.delete(line);
      }
      for (const line of lines.keys())
        if (holders.get(line)?.push(path) === undefined) holders.set(line, [path]);
    }
    return holders;
  }

  private linesOfSide(side: Side): Map<string, number> {
    return side.kind === 'bytes'
      ? linesIn(stateOfSide(side, this.surroundings.read))
      : new Map<string, number>();
  }
}
