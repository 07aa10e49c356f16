/** What has become of each of a scope's files, and whether it still waits for the person. */
import { existsSync } from 'node:fs';
import { revertTimes } from '../../ledger/contents/revert-copies';
import type { Ledger } from '../../ledger/database/ledger';
import type { StoreContext } from '../../ledger/database/store-context';
import { workingFolders } from '../../ledger/query/workspace';
import { type Fate, type FileFate, type RootName, UNKNOWN_FATE } from '../../model/fate';
import { isInside } from '../../model/paths';
import type { SessionRecord } from '../../model/session';
import { textLines } from '../lines/moved-blocks';
import { RecentCache } from '../recent-cache';
import type { FileTrail } from '../trails';
import { type ErasedLine, wordSearch } from './erased-lines';
import { GitMemory, ifReadable, Look } from './look';
import { countsOf, OwnLines } from './own-pieces';
import { type Standing, standingOf } from './standing';
import { fetchAhead, listAhead, planSurvey, stampOf, type SurveyPlan } from './survey';
import { Weaves } from './weaves';

/** How many files' blobs are fetched at once. */
const FILES_AT_ONCE = 500;
/** Lines that left one file are looked for in this many of the root's other files. */
const MOST_FILES_SEARCHED = 200;

export interface FateOfTrail extends FileFate {
  reviewed: boolean;
  /** When a revert took the change out. */
  revertedAt: string | null;
}

export const rootNameOf = ({ id, title, source, harness }: SessionRecord): RootName => ({
  id,
  title,
  source,
  harness,
});

/** Call the methods within a transaction of the ledger. */
export class Fates {
  readonly weaves = new Weaves();
  private readonly memory = new GitMemory();
  private readonly standings = new RecentCache<Standing | undefined>(20_000);
  private open: readonly string[] = [];
  private latest:
    { look: Look; revision: number; standings: WeakMap<FileTrail, Standing | undefined> } | undefined;

  constructor(private readonly context: StoreContext) {}

  /** Until this is called, or the ledger changes, all answers come from one look at the disk and git. */
  lookAgain(open = this.open): void {
    [this.open, this.latest] = [open, undefined];
  }

  /** Runs `work` in a transaction, on the files as they are at this moment. */
  readFreshly<Result>(work: () => Result): Result {
    this.lookAgain();
    return this.ledger.read(work);
  }

  get ledger(): Ledger {
    return this.context.ledger;
  }

  get look(): Look {
    return this.current().look;
  }

  /** `others` gives all of the root's files, to which erased lines may only have moved. */
  of(root: number, trails: readonly FileTrail[], others: () => readonly FileTrail[]): FateOfTrail[] {
    const { look } = this;
    const standings = this.standingsOf(trails);
    const reverts = revertTimes(look.ledger, root);
    const folders = workingFolders(look.ledger, root);
    // A removed worktree is no such folder: its repository is still there to ask.
    const isInGoneFolder = (path: string): boolean =>
      folders.some(
        (folder) => isInside(path, folder) && look.places.locate(path).top !== folder && !existsSync(folder),
      );
    const hasMoved = movedLineTest(
      look,
      standings.flatMap((standing) => standing?.erased ?? []),
      others,
    );

    return trails.map((trail, at) => {
      const revertTime = reverts.get(trail.path) ?? '';
      const revertedAt = revertTime > trail.last.time ? revertTime : null;
      const reviewed = trail.carried.every((receipt) => receipt.reviewed);
      const standing = standings[at];
      const isInGit = look.places.locate(trail.path).repository !== null;
      const fate = standing ? fateOf(standing, revertedAt) : 'unknown';
      const needsFolder = !isInGit || fate === 'undone' || fate === 'overwritten';
      if (!standing || (needsFolder && isInGoneFolder(trail.path)))
        return { ...UNKNOWN_FATE, reviewed, revertedAt };
      const erased = standing.erased.filter((line) => !hasMoved(line, trail));
      return {
        ...describe(look, root, { ...standing, erased }, fate, new OwnLines(trail.carried), reviewed),
        revertedAt: standing.isInFile ? null : revertedAt,
      };
    });
  }

  /** Undefined for a trail whose contents or checkout are not there to ask. */
  standingsOf(trails: readonly FileTrail[]): (Standing | undefined)[] {
    const { look, standings } = this.current();
    const unknown = trails.filter((trail) => !standings.has(trail));
    for (const trail of unknown) standings.set(trail, undefined);
    const plans = unknown.flatMap((trail) => ifReadable(() => planSurvey(look, trail)) ?? []);
    ifReadable(() => {
      listAhead(plans);
      const stamped = plans.map((plan) => ({ plan, stamp: stampOf(look, plan) }));
      for (let start = 0; start < stamped.length; start += FILES_AT_ONCE) {
        const batch = stamped.slice(start, start + FILES_AT_ONCE);
        fetchAhead(
          look,
          batch.filter(({ stamp }) => !this.standings.has(stamp)).map(({ plan }) => plan),
        );
        for (const { plan, stamp } of batch)
          standings.set(
            plan.trail,
            this.standings.get(stamp, () => this.standingBy(look, plan)),
          );
        look.forgetContents();
      }
    });
    return trails.map((trail) => standings.get(trail));
  }

  private standingBy(look: Look, plan: SurveyPlan): Standing | undefined {
    return ifReadable(() => standingOf(look, plan, this.weaves.of(look, plan.family)));
  }

  private current(): NonNullable<Fates['latest']> {
    const revision = this.context.ledger.revision();
    if (this.latest?.revision !== revision)
      this.latest = {
        look: new Look(this.context, this.open, this.memory),
        revision,
        standings: new WeakMap(),
      };
    return this.latest;
  }
}

function fateOf(
  { pending, isStashed, isCommitted, isComplete, replacedBy }: Standing,
  revertedAt: string | null,
): Fate {
  if (pending) return 'pending';
  if (isStashed) return 'stashed';
  if (isCommitted) return 'committed';
  if (!isComplete) return 'unknown';
  return replacedBy && replacedBy.time > (revertedAt ?? '') ? 'overwritten' : 'undone';
}

function describe(
  look: Look,
  root: number,
  standing: Standing,
  fate: Fate,
  own: OwnLines,
  isMarked: boolean,
): Omit<FateOfTrail, 'revertedAt'> {
  const { pending, commits, committed, unpushed, replacedBy } = standing;
  const nameOf = (other: number): RootName => rootNameOf(look.recordOf(other));
  const isRunning = (each: number): boolean => look.recordOf(each).state === 'running';
  const unreviewed = <Each extends ErasedLine | (typeof committed)[number]>(
    lines: readonly Each[] = [],
  ): Each[] => lines.filter((line) => !own.isReviewed(line));
  const [left, erased] = [unreviewed(pending?.lines), unreviewed(standing.erased)];
  const waiting = left.length > 0 || erased.length > 0 || unreviewed(unpushed).length > 0;
  const [firstErased] = erased.toSorted((a, b) => Number(a.root !== null) - Number(b.root !== null));
  const colliding =
    pending?.others.filter((other) => other !== root && isRunning(root) && isRunning(other)) ?? [];
  return {
    fate,
    waiting,
    outstanding: pending !== undefined || standing.erased.length > 0 || unpushed.length > 0,
    reviewed:
      !waiting &&
      (pending !== undefined || (committed.length > 0 ? unreviewed(committed).length === 0 : isMarked)),
    commits,
    overwrittenBy: fate === 'overwritten' && replacedBy ? nameOf(replacedBy.root) : null,
    pending: pending
      ? {
          path: pending.path,
          place: pending.place,
          isBinary: pending.isBinary,
          ...countsOf(pending.lines),
          unreviewed: countsOf(left),
        }
      : null,
    erased: firstErased
      ? {
          lines: erased.length,
          receipt: firstErased.receipt,
          whose: firstErased.root === null ? 'you' : nameOf(firstErased.root),
        }
      : null,
    collidesWith: colliding.map(nameOf),
  };
}

/** Returns a test of whether the root put a line's words into another of its files. */
function movedLineTest(
  look: Look,
  erased: readonly ErasedLine[],
  others: () => readonly FileTrail[],
): (line: ErasedLine, from: FileTrail) => boolean {
  const searches = (erased.length > 0 ? others() : [])
    .slice(0, MOST_FILES_SEARCHED)
    .flatMap(({ path, first, last }) => {
      const [before, after] = [first.before, last.after].map((side) =>
        side.kind === 'bytes' ? ifReadable(() => textLines(look.read(side.hash))) : undefined,
      );
      const old = new Set(before);
      return after
        ? {
            path,
            has: wordSearch(
              after.filter((line) => !old.has(line)),
              erased.length,
            ),
          }
        : [];
    });
  return ({ words }, from) => searches.some(({ path, has }) => path !== from.path && has(words));
}
