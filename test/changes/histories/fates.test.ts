/**
 * Sessions and a person edit, commit, amend, squash, rebase, stash, push, and switch branches and worktrees at random.
 * Fates, `status` and pending diffs are held against where each line really is. PROPERTY_SEED and PROPERTY_RUNS work as
 * in histories.test.ts.
 */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { put } from '../../recorder/recording';
import { search } from '../../support/properties';
import { onPosix } from '../../support/skipping';
import { Branching } from './branching';
import { type Piece, Whereabouts } from './whereabouts';

const STEPS = 24;
const STEPS_BETWEEN_CHECKS = 8;

const counts = {
  pending: 0,
  stashed: 0,
  committed: 0,
  overwritten: 0,
  undone: 0,
  waiting: 0,
  pendingDiffs: 0,
};

const linesIn = (pieces: Piece[]) => pieces.map(({ line }) => line).sort();
const signs = (pieces: Piece[]) =>
  ['+', '-'].map((sign) => pieces.filter(({ line }) => line.startsWith(sign)).length);

class Checker {
  /** The keys of the pieces that the person has marked. */
  private reviewed = new Set<string>();
  private now: Whereabouts;

  constructor(private history: Branching) {}

  async look() {
    await this.history.w.sync();
    this.history.w.api.lookAgain(this.history.checkouts());
    this.now = new Whereabouts(this.history);
  }

  private sessions() {
    const recorded = this.history.w.api.sessions().map(({ nativeId }) => nativeId);
    return this.history.sessions.filter((session) => recorded.includes(session));
  }

  /** What the session did under that path, by where it is. The row's own checkout is asked first. */
  private piecesOf(who: string, path: string) {
    const own = (pieces: Piece[]) => pieces.filter((piece) => piece.who === who && piece.path === path);
    const isOwn = ({ top }) =>
      Number((top === this.history.worktree) === path.startsWith(this.history.worktree));
    const checkouts = this.now.checkouts.toSorted((a, b) => isOwn(b) - isOwn(a));
    const pending = ['working', 'staged']
      .flatMap((place) => checkouts.map((each) => own(each[place])))
      .find((pieces) => pieces.length > 0);
    const commits = this.now.commits
      .map((commit) => ({ ...commit, pieces: own(commit.pieces) }))
      .filter(({ pieces }) => pieces.length > 0);
    const committed = commits.filter(({ isReachable }) => isReachable).flatMap(({ pieces }) => pieces);
    return { pending: pending ?? [], commits, committed, stashed: own(this.now.stashed) };
  }

  review(session: string) {
    const { w, writers, removals } = this.history;
    if (!this.sessions().includes(session)) return;
    this.history.log.push(`the person reviews ${session}`);
    for (const { path, outstanding } of w.api.files(session).files) {
      const { pending, committed } = this.piecesOf(session, path);
      const made = (sign, acts) =>
        [...acts].filter(([, by]) => by.who === session && by.path === path).map(([line]) => sign + line);
      const shown = [...pending, ...committed].map(({ key }) => key);
      for (const key of shown.length > 0 || outstanding
        ? shown
        : [...made('+', writers), ...made('-', removals)])
        this.reviewed.add(key);
    }
    w.api.markAllReviewed({ session }, true);
  }

  checkFates() {
    for (const session of this.sessions())
      for (const file of this.history.w.api.files(session).files) this.checkFile(session, file);
  }

  private checkFile(session: string, file) {
    const { history } = this;
    const { pending, commits, committed, stashed } = this.piecesOf(session, file.path);
    const about = `${session}'s ${file.path}`;
    const isCommitted = ({ key }: Piece) => committed.some((each) => each.key === key);
    const replacers = [...history.writers]
      .filter(([, { who, path }]) => who === session && path === file.path)
      .map(([line]) => history.removals.get(line)?.who)
      .filter((who) => who !== session && history.sessions.includes(who));
    const fate =
      pending.length > 0
        ? 'pending'
        : !stashed.every(isCommitted)
          ? 'stashed'
          : committed.length > 0
            ? 'committed'
            : 'gone';
    const overwrittenBy = file.overwrittenBy && history.w.api.session(file.overwrittenBy.id).nativeId;
    const isGone =
      file.fate === 'undone' || (file.fate === 'overwritten' && replacers.includes(overwrittenBy));
    assert.equal(isGone ? 'gone' : file.fate, fate, `the fate of ${about}`);
    assert.deepEqual(
      file.commits.toSorted(),
      commits
        .filter(({ isReachable }) => isReachable)
        .map(({ id }) => id)
        .sort(),
      `the commits of ${about}`,
    );

    const isUnpushed = ({ key }: Piece) => {
      const holding = commits.filter(({ pieces }) => pieces.some((each) => each.key === key));
      const first = Math.min(...holding.map(({ time }) => time));
      return (
        holding.some(({ id, time }) => time === first && history.agentCommits.has(id)) &&
        !holding.some(({ isPushed }) => isPushed)
      );
    };
    const waits = [...pending, ...committed.filter(isUnpushed)].some(({ key }) => !this.reviewed.has(key));
    const hasErased = [...history.removals].some(
      ([line, { who }]) =>
        who === session && history.writers.get(line).who !== session && !this.now.everywhere.has(line),
    );
    if (file.erased) assert.ok(hasErased, `${about} has erased nothing`);
    assert.equal(file.waiting, waits || file.erased !== null, `whether ${about} waits`);
    if (file.pending?.place === 'file') this.checkPendingDiff(session, file, pending);
    counts[file.fate]++;
    counts.waiting += Number(file.waiting);
  }

  private checkPendingDiff(session: string, file, pending: Piece[]) {
    const state = this.history.w.api.pendingBase({ session, receipt: file.newestReceipt });
    const [left, right] = [Buffer.from(state.bytes ?? []), readFileSync(file.pending.path)].map((bytes) =>
      String(bytes).split('\n').slice(0, -1),
    );
    const only = (lines, others, sign) =>
      lines.filter((line) => !others.includes(line)).map((line) => sign + line);
    assert.deepEqual(
      [...only(right, left, '+'), ...only(left, right, '-')].sort(),
      linesIn(pending),
      `the pending diff of ${session}'s ${file.path}`,
    );
    assert.deepEqual(
      left.filter((line) => right.includes(line)),
      right.filter((line) => left.includes(line)),
    );
    assert.deepEqual([file.pending.added, file.pending.removed], signs(pending));
    counts.pendingDiffs++;
  }

  checkStatus() {
    const { w } = this.history;
    for (const { top, working } of this.now.checkouts) {
      const { files } = w.api.status(top);
      const sum = (all) =>
        ['added', 'removed'].map((name) => all.reduce((total, each) => total + each[name], 0));
      for (const session of this.sessions()) {
        const { id } = w.api.session(session);
        const owned = files.flatMap(({ owners }) =>
          owners.filter(({ root, onlyStaged }) => root === id && !onlyStaged),
        );
        assert.deepEqual(
          sum(owned),
          signs(working.filter(({ who }) => who === session)),
          `${session}'s lines in the status of ${top}`,
        );
        put(w.file('../patch'), w.api.patch({ session }, top, 'pending').bytes);
        const check =
          'export GIT_INDEX_FILE=$HOME/index; git read-tree HEAD; git apply --cached --allow-empty';
        assert.equal(
          this.history.run(`${check} ${w.file('../patch')} && echo applies`, top),
          'applies\n',
          `${session}'s pending patch in ${top}`,
        );
      }
    }
  }
}

onPosix('a random history with branches and a worktree', function () {
  this.timeout(60_000);
  const { seed, numRuns } = search({ seed: 1, numRuns: 15 });
  for (let number = seed; number < seed + numRuns; number++) {
    it(`number ${number} has true fates, owners and pending diffs`, async () => {
      const history = new Branching(number);
      const checker = new Checker(history);
      history.start();
      try {
        for (let step = 1; step <= STEPS; step++) {
          const reviewed = await history.step();
          if (reviewed) await checker.look().then(() => checker.review(reviewed));
          if (step % STEPS_BETWEEN_CHECKS > 0) continue;
          await checker.look();
          checker.checkFates();
          checker.checkStatus();
        }
      } catch (error) {
        throw new Error([error.message, ...history.log].join('\n'), { cause: error });
      }
    });
  }

  after(() => {
    console.log(`      ${JSON.stringify(counts)}`);
    // Histories in which nothing is ever committed or stashed would pass every check above.
    if (numRuns >= 15)
      for (const name of ['pending', 'stashed', 'committed', 'undone', 'pendingDiffs'])
        assert.ok(counts[name] > 0, name);
  });
});
