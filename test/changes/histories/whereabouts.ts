/** Where each change of a branching history is now, worked out from git and the lines' texts alone. */
import type { Branching, Writer } from './branching';

/** One line that somebody added or removed. `key` names the act, and `line` is what a diff shows for it. */
export interface Piece extends Writer {
  key: string;
  line: string;
}

type Lines = Set<string>;

export class Whereabouts {
  checkouts: { top: string; working: Piece[]; staged: Piece[] }[];
  commits: { id: string; time: number; pieces: Piece[]; isReachable: boolean; isPushed: boolean }[];
  stashed: Piece[];
  /** Every line that a working file, an index, a commit or a stash has. */
  everywhere: Lines = new Set();
  private trees = new Map<string, Lines>();

  constructor(private history: Branching) {
    const words = (command) =>
      history
        .run(command)
        .split('\n')
        .filter(Boolean)
        .map((line) => line.split(' '));
    this.checkouts = history.checkouts().map((top) => {
      const head = this.linesOf('git grep -h line HEAD', top);
      const [working, staged] = ['cat *', 'git grep -h --cached line'].map((command) =>
        this.piecesBetween(head, this.linesOf(command, top)),
      );
      return { top, working, staged };
    });
    const tips = history.checkouts().map((top) => history.run('git rev-parse HEAD', top).trim());
    const reachable = new Set(words(`git rev-list --branches --remotes ${tips.join(' ')}`).flat());
    const pushed = new Set(words('git rev-list --remotes').flat());
    this.commits = words(
      `git rev-list --no-walk --timestamp --parents ${[...reachable, ...history.agentCommits].join(' ')}`,
    ).map(([time, id, ...parents]) => {
      const [first = [], ...others] = parents.map((parent) =>
        this.piecesBetween(this.tree(parent), this.tree(id)),
      );
      const pieces = first.filter(({ line }) =>
        others.every((each) => each.some((other) => other.line === line)),
      );
      return { id, time: Number(time), pieces, isReachable: reachable.has(id), isPushed: pushed.has(id) };
    });
    this.stashed = words("git stash list --format='%H %P'").flatMap(([stash, base, index, untracked]) => [
      ...[stash, index].flatMap((id) => this.piecesBetween(this.tree(base), this.tree(id))),
      ...(untracked ? this.piecesBetween(new Set(), this.tree(untracked)) : []),
    ]);
  }

  private linesOf(command: string, top?: string): Lines {
    const lines = new Set(
      this.history
        .run(command, top)
        .split('\n')
        .filter((line) => this.history.writers.has(line)),
    );
    for (const line of lines) this.everywhere.add(line);
    return lines;
  }

  private tree(commit: string): Lines {
    if (!this.trees.has(commit)) this.trees.set(commit, this.linesOf(`git grep -h line ${commit}`));
    return this.trees.get(commit);
  }

  private piecesBetween(from: Lines, to: Lines): Piece[] {
    const { writers, removals } = this.history;
    const removalOf = (line: string) => {
      const { replacement } = removals.get(line) ?? {};
      const isPassedOn = replacement && !to.has(replacement) && removals.get(replacement)?.replacement;
      return isPassedOn
        ? removalOf(replacement)
        : { who: 'nobody', path: '', ...removals.get(line), key: `-${line}` };
    };
    return [
      ...[...to]
        .filter((line) => !from.has(line))
        .map((line) => ({ ...writers.get(line), key: `+${line}`, line: `+${line}` })),
      ...[...from].filter((line) => !to.has(line)).map((line) => ({ ...removalOf(line), line: `-${line}` })),
    ];
  }
}
