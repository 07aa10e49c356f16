/** Stages and commits. Only the git folder is written, and only while its index is locked. */
import { hash } from 'node:crypto';
import { join } from 'node:path';
import { type Attempt, commitIndex, type NewCommit, takeBack } from '../../capture/staging/commit';
import { hasCommitHooks } from '../../capture/staging/commit-hooks';
import { GitWriter } from '../../capture/staging/git-writer';
import { type Entries, IndexCopy } from '../../capture/staging/index-copy';
import { withIndexLock } from '../../capture/staging/index-lock';
import { expectNothingUnfinished } from '../../capture/staging/unfinished';
import { writeBlobs } from '../../capture/staging/write-blobs';
import type { StoreContext } from '../../ledger/database/store-context';
import { receiptsAtPaths } from '../../ledger/query/path-receipts';
import type { FileState, Side } from '../../model/file-state';
import type { Receipt } from '../../model/receipt';
import { messageOf, Refusal } from '../../model/refusal';
import type {
  CommitMessage,
  DamagedFile,
  StageOutcome,
  StagePlan,
  StageResult,
  StageSelection,
} from '../../model/stage';
import { sync } from '../../recorder/upkeep/sync';
import { readOpenCalls } from '../../store/open-calls';
import type { Fates } from '../fate/fates';
import { entriesOf } from './entries';
import { judgeRewrites } from './hook-changes';
import { isEditOf, OpenWork } from './open-work';
import { type FullPlan, planStage } from './plan';
import { type Loss, UncommittedWork } from './uncommitted-work';

export interface Order {
  selection: StageSelection;
  /** Without it, the changes are only staged. */
  message?: CommitMessage;
  /** A plan as it was shown. If other changes would be taken by now, nothing is done. */
  approved?: StagePlan;
}

const HEAD_MOVED = 'HEAD moved meanwhile, so nothing was committed. Try again.';
const MOST_NAMED = 5;
/** How many of a path's newest receipts are searched for one that came while the hooks ran. */
const MOST_RECENT = 16;

const listed = (names: readonly string[]): string =>
  names.slice(0, MOST_NAMED).join(', ') +
  (names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '');

/** One run of `stage` or `commit`. No transaction of the ledger is open while it waits for git. */
export class Staging {
  private readonly warnings: string[] = [];
  private output = '';

  constructor(
    private readonly context: StoreContext,
    private readonly fates: Fates,
    private readonly stop: AbortSignal,
  ) {}

  /** Brings the record up to date first. */
  async plan(selection: StageSelection, top?: string): Promise<FullPlan> {
    const { context, fates } = this;
    const openWork = new OpenWork(context.store);
    await this.sync();
    const plan = fates.readFreshly(() => planStage(fates, context.store, selection, openWork, top));
    expectNothingUnfinished(plan.git);
    return plan;
  }

  async carryOut({ selection, message, approved }: Order): Promise<StageResult> {
    if (message && !message.edit && message.text.trim() === '')
      throw new Refusal('A commit needs a message.');
    // The first plan only tells which checkout to lock.
    const { git } = await this.plan(selection, approved?.checkout);
    try {
      return await withIndexLock(git.folder, this.stop, async (scratch) => {
        const plannedAt = this.context.ledger.now();
        const plan = await this.plan(selection, git.root);
        const writer = new GitWriter(git.root, scratch, git.rules.env);
        const work =
          message && plan.takes.length > 0 && (await hasCommitHooks(writer))
            ? new UncommittedWork(plan, writer)
            : undefined;
        const outcome: StageOutcome =
          approved && approved.stamp !== plan.shown.stamp
            ? refused('The changes are no longer those that were shown, so nothing was done. Try again.')
            : plan.takes.length === 0
              ? { kind: 'nothing' }
              : await this.write(writer, plan, message, plannedAt);
        const damaged = work ? await this.damageTo(work, outcome, plannedAt) : [];
        return {
          plan: plan.shown,
          outcome,
          damaged,
          output: this.output,
          warnings: [...new Set(this.warnings)],
        };
      });
    } finally {
      this.fates.lookAgain();
    }
  }

  private async write(
    writer: GitWriter,
    plan: FullPlan,
    message: CommitMessage | undefined,
    plannedAt: number,
  ): Promise<StageOutcome> {
    const real = join(plan.git.folder, 'index');
    // The new index is made first, so that little is left to fail once there is a commit.
    const index = new IndexCopy(writer, real, 'index');
    await index.set(await entriesOf(writer, plan, 'index'));
    const names = plan.takes.flatMap((take) => (take.kind === 'whole' ? take.names : []));
    const whole: Entries = names.length > 0 ? await index.add(names) : new Map<string, null>();
    await index.refresh();
    if (!message) {
      this.stop.throwIfAborted();
      index.install();
      return { kind: 'staged' };
    }

    const toCommit = new IndexCopy(writer, real, 'commit-index');
    await toCommit.resetTo(plan.head);
    await toCommit.set(new Map([...(await entriesOf(writer, plan, 'head')), ...whole]));
    const attempt = await commitIndex(writer, toCommit, plan.head, message, this.stop);
    const { commit } = attempt;
    this.output = attempt.output;
    if (!commit) return refused(this.whyNoCommit(attempt));
    if (attempt.hasHeadMoved) return withdraw(writer, commit, 'HEAD moved meanwhile');
    try {
      const objection = await this.followHooks(writer, plan, attempt, index, plannedAt);
      if (objection !== undefined) return await withdraw(writer, commit, objection);
      index.install();
    } catch (error) {
      return withdraw(writer, commit, `The index could not be updated (${messageOf(error)})`);
    }
    return { kind: 'committed', commit: commit.id };
  }

  /** Puts what the hooks rewrote into the new index too. Returns why the commit cannot stand, if it cannot. */
  private async followHooks(
    writer: GitWriter,
    plan: FullPlan,
    { rewrites }: Attempt,
    index: IndexCopy,
    plannedAt: number,
  ): Promise<string | undefined> {
    if (rewrites.length === 0) return undefined;
    const calls = readOpenCalls(this.context.store);
    await this.sync();
    const isWrittenByOthers = (path: string): boolean =>
      calls.some((call) => isEditOf(call, path)) || this.editsSince(plannedAt, path).length > 0;
    const { swept, clashing, entries, merged } = judgeRewrites(plan, rewrites, isWrittenByOthers);
    if (swept.length > 0) return `A git hook added somebody else's changes of ${listed(swept)} to the commit`;
    if (clashing.length > 0) return `A git hook rewrote ${listed(clashing)} where something else is staged`;
    await index.set(new Map([...entries, ...(await writeBlobs(writer, merged))]));
    await index.refresh();
    return undefined;
  }

  /** The outcome stands whatever happens here, so a failure is only a warning. */
  private async damageTo(
    work: UncommittedWork,
    { kind }: StageOutcome,
    plannedAt: number,
  ): Promise<DamagedFile[]> {
    const warn = (error: unknown): [] => {
      this.warnings.push(
        `What git's hooks did to uncommitted files could not be checked in full. ${messageOf(error)}`,
      );
      return [];
    };
    try {
      const losses = await work.losses(kind === 'committed');
      if (losses.length === 0) return [];
      const calls = readOpenCalls(this.context.store);
      await this.sync().catch(warn);
      const isAgentsEdit = ({ path, before, now }: Loss): boolean => {
        const edits = this.editsSince(plannedAt, path);
        return (
          calls.some((call) => isEditOf(call, path)) ||
          (isSideOf(before, edits[0]?.before) && isSideOf(now, edits.at(-1)?.after))
        );
      };
      return await work.rescue(losses.filter((loss) => !isAgentsEdit(loss)));
    } catch (error) {
      return warn(error);
    }
  }

  /** What a shell call saw meanwhile may be a hook's own writing, so only edits count. Oldest first. */
  private editsSince(plannedAt: number, path: string): Receipt[] {
    const { ledger } = this.context;
    return ledger
      .read(() => receiptsAtPaths(ledger, [path], MOST_RECENT))
      .filter(({ attribution, time }) => attribution === 'exact' && Date.parse(time) > plannedAt);
  }

  private whyNoCommit({ hasHeadMoved }: Attempt): string {
    if (this.stop.aborted) return messageOf(this.stop.reason);
    return hasHeadMoved ? HEAD_MOVED : 'git or one of its hooks refused, so nothing was committed.';
  }

  private async sync(): Promise<void> {
    const { warnings, failure } = await sync(this.context, { retention: false });
    if (failure !== undefined)
      throw new Refusal(`Whose lines are whose cannot be told right now. ${failure}`);
    this.warnings.push(...warnings);
  }
}

/** Contents that are not known are taken to be the same. */
const isSideOf = (state: FileState, side: Side | undefined): boolean =>
  state.kind === 'bytes' && side?.kind === 'bytes'
    ? side.hash === hash('sha256', state.bytes)
    : state.kind === side?.kind;

const refused = (reason: string): StageOutcome => ({ kind: 'refused', reason });

async function withdraw(writer: GitWriter, commit: NewCommit, why: string): Promise<StageOutcome> {
  return refused(
    (await takeBack(writer, commit))
      ? `${why}, so the commit was taken back. The branch and the index are as they were.`
      : `${why}. The commit ${commit.id} could not be taken back, because another has followed it. Check git log and git status.`,
  );
}
