/** One random history of a repository with branches and a worktree. Every line is unique, and is removed at most once. */
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { COMMIT, INIT, nextMoment, Workplace } from '../../capture/workplace';
import { put } from '../../recorder/recording';
import { Dice } from './dice';
import { PERSON } from './history';

/** Who changed a line, and the path under which the change is listed. */
export interface Writer {
  who: string;
  path: string;
}

const KINDS =
  'edit edit edit edit edit edit edit commit commit part amend switch switch merge squash rebase stash pop push worktree discard discard rename review';

export class Branching extends Dice {
  w = new Workplace();
  sessions = ['a', 'b', 'c'];
  writers = new Map<string, Writer>();
  removals = new Map<string, Writer & { replacement?: string }>();
  agentCommits = new Set<string>();
  log: string[] = [];
  worktree = this.w.file(this.pick(['../side', '.trees/side']));

  start() {
    for (const name of ['f', 'g'])
      put(
        this.w.file(name),
        Array.from({ length: 12 }, () => `${this.newLine({ who: PERSON, path: '' })}\n`).join(''),
      );
    this.w.run(`echo .trees > .gitignore; ${INIT}; git branch other; git init -q --bare --template= ../remote
      git remote add origin "$(cd ../remote; pwd)"`);
  }

  checkouts(): string[] {
    return [this.w.project, this.worktree].filter((top) => existsSync(top));
  }

  names(top: string): string[] {
    return readdirSync(top)
      .filter((name) => !name.startsWith('.'))
      .sort();
  }

  /** Runs a command that may fail, as git's often do. */
  run(command: string, cwd = this.w.project): string {
    const { stdout } = spawnSync('sh', ['-c', command], { cwd, env: this.w.hooks.childEnv });
    nextMoment();
    return String(stdout);
  }

  /** Returns the session that the person wants to mark as reviewed, if that is the step. */
  async step(): Promise<string | undefined> {
    const [who, top] = [
      this.pick([...this.sessions, PERSON]),
      this.pick([this.w.project, ...this.checkouts()]),
    ];
    const kind = this.pick(KINDS.split(' '));
    if (kind === 'review') return this.pick(this.sessions);
    if (kind === 'edit') await this.edit(who, top);
    else await this.git(...this.commandOf(kind, who, top), top);
    return undefined;
  }

  /** What destroys work is left to the person, because a session would be given further changes for it. */
  private commandOf(kind: string, who: string, top: string): [who: string, command: string] {
    const [branch, name] = [this.pick(['main', 'other', 'side']), this.pick(this.names(top))];
    const commit = `git commit -q -m 'step ${this.draws}'`;
    const orAbort = (command: string) =>
      `git diff --quiet HEAD && { ${command} || git ${command.split(' ')[1]} --abort; }`;
    const commands: Record<string, [string, string]> = {
      commit: [who, `git add -A; ${commit}`],
      part: [PERSON, `git add ${name}; ${this.pick([commit, ':'])}`],
      amend: [
        who,
        `git add -A; git rev-parse -q --verify HEAD~1 && git commit -q --amend -m 'step ${this.draws}'`,
      ],
      switch: [who, `git checkout -q ${branch}`],
      merge: [who, orAbort(`git merge -q --no-edit ${branch}`)],
      rebase: [who, orAbort(`git rebase -q ${branch}`)],
      squash: [
        PERSON,
        `git diff --quiet HEAD && { git merge -q --squash ${branch} || git reset -q --hard; ${this.pick([commit, ':'])}; }`,
      ],
      stash: [who, 'git stash -q -u'],
      pop: [PERSON, 'git diff --quiet HEAD && { git stash pop -q || git reset -q --hard; }'],
      push: [who, 'git push -qf origin HEAD'],
      discard: [
        PERSON,
        this.pick([
          `git checkout -q ${name}`,
          'git reset -q --hard',
          'git reset -q HEAD~1',
          'git stash drop -q',
          'git branch -qD side',
        ]),
      ],
      rename: [PERSON, `git mv ${name} r${this.draws} && ${this.pick([commit, COMMIT, ':'])}`],
      worktree: [
        PERSON,
        existsSync(this.worktree)
          ? `cd ${this.w.project}; git worktree remove ${this.worktree}`
          : `git worktree add -q ${this.worktree} side || git worktree add -q -b side ${this.worktree}`,
      ],
    };
    return commands[kind];
  }

  private async git(who: string, command: string, top: string) {
    this.log.push(`${who} in ${relative(this.w.project, top) || '.'}: ${command}`);
    if (who === PERSON) return void this.run(command, top);
    const before = this.run('git rev-parse HEAD', top);
    const { end } = await this.w.begin(who, 'Bash', { command }, { cwd: top });
    this.run(command, top);
    await end();
    const after = this.run('git rev-parse HEAD', top);
    if (command.includes('git commit') && after !== before) this.agentCommits.add(after.trim());
  }

  private newLine(writer: Writer): string {
    const line = `line ${this.writers.size} by ${writer.who}`;
    this.writers.set(line, writer);
    return line;
  }

  private async edit(who: string, top: string) {
    const path = join(
      top,
      who !== PERSON && this.below(10) === 0 ? `n${this.draws}` : this.pick(this.names(top)),
    );
    const lines = existsSync(path) ? readFileSync(path, 'utf8').split('\n').slice(0, -1) : [];
    const at = this.below(lines.length + 1);
    const [old, wish] = [lines[at], this.pick(['add', 'add', 'replace', 'replace', 'remove'])];
    // Unseen, taking out a session's replacement looks just like discarding it and removing the line that it replaced.
    const isAmbiguous =
      who === PERSON &&
      wish === 'remove' &&
      [...this.removals.values()].some(({ replacement }) => replacement === old);
    const kind =
      old === undefined || this.removals.has(old) || isAmbiguous || lines.length < 3 ? 'add' : wish;
    const added = kind === 'remove' ? undefined : this.newLine({ who, path });
    lines.splice(at, kind === 'add' ? 0 : 1, ...(added ? [added] : []));
    if (kind !== 'add') this.removals.set(old, { who, path, replacement: added });
    this.log.push(
      `${who} edits ${relative(this.w.project, path)} at ${at}: -${kind === 'add' ? '' : old} +${added ?? ''}`,
    );
    const text = `${lines.join('\n')}\n`;
    if (who === PERSON) put(path, text);
    else await this.w.edit(who, relative(this.w.project, path), text, { cwd: top });
  }
}
