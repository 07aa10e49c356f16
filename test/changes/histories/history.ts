/** One random history of a checkout. Every line is unique, so its text says who wrote it. */
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { COMMIT, nextMoment, Workplace } from '../../capture/workplace';
import { put } from '../../recorder/recording';
import { Dice } from './dice';

export const PERSON = 'person';
const COLLEAGUE = 'colleague';
const STEPS = 14;

/** Commands whose result is git's doing. One that stops at a conflict stays stopped until a later step. */
const GIT_COMMANDS = [
  'git stash -q',
  'git stash -q -u',
  'git stash pop',
  'git stash pop',
  'git stash apply',
  'git pull -q --no-rebase --no-edit',
  'git pull -q --rebase --autostash',
  'git stash -q; git pull -q --rebase && git stash pop',
  'git fetch -q; git merge --no-edit origin/main',
  'git fetch -q; git merge --squash origin/main',
  'git fetch -q; git rebase origin/main',
  'git reset -q --soft HEAD~1',
];
/** Commands that destroy uncommitted work, and so may put back lines that somebody had removed. */
const RESETS = [
  'git reset -q --hard',
  'git reset -q --hard HEAD~1',
  'git fetch -q; git reset -q --hard origin/main',
];
const GIVE_UP = 'git merge --abort || git rebase --abort || git reset -q --hard';
const GO_ON = 'git add -A; GIT_EDITOR=true git rebase --continue || git commit -q -m resolved';

export class History extends Dice {
  w = new Workplace();
  sessions: string[];
  authors = new Map<string, string>();
  /** For each session, the lines that its resets put back. Taking such a reset back removes them again. */
  putBack = new Map<string, Set<string>>();
  log: string[] = [];
  /** What the product has said about the history, in words that are the same whenever it is played. */
  answers: string[] = [];
  private open = new Map<string, { end: () => Promise<void>; mayWrite: boolean; head: string }>();
  private names = 0;

  constructor(seed: number) {
    super(seed);
    this.sessions = ['a', 'b', 'c', 'd'].slice(0, 2 + this.below(3));
    for (const session of this.sessions) this.putBack.set(session, new Set());
  }

  /** Each file's text, by name. */
  files(): Map<string, string> {
    const names = readdirSync(this.w.project).filter((name) => name !== '.git');
    return new Map(names.sort().map((name) => [name, this.w.onDisk(name)]));
  }

  lines(): string[] {
    return [...this.files().values()]
      .flatMap((text) => text.split('\n'))
      .filter((line) => this.authors.has(line));
  }

  /** What was recorded, for reading a failure. A line is shown by its number. */
  async record(): Promise<string[]> {
    const rows = [];
    for (const { nativeId } of this.w.api.sessions()) {
      for (const {
        time,
        name,
        movedFrom,
        sides,
        gitOperation,
        restored,
        attribution,
      } of await this.w.receipts(nativeId)) {
        const [before, after] = sides.map((text) => text.replace(/line (\d+) by \w+/g, '$1').split('\n'));
        const only = (lines, others) => lines.filter((line) => !others.includes(line)).join(' ');
        const labels = [
          attribution,
          gitOperation,
          restored && 'restored',
          movedFrom && `from ${basename(movedFrom)}`,
        ];
        rows.push(
          `${time} ${nativeId} ${name} -[${only(before, after)}] +[${only(after, before)}] ${labels.filter(Boolean).join(' ')}`,
        );
      }
    }
    return rows.sort();
  }

  /** Each session's receipts and unknown changes, without times, ids and the commit ids in conflict markers. */
  async receipts(): Promise<string[]> {
    const rows = [];
    for (const session of this.w.api
      .sessions()
      .map(({ nativeId }) => nativeId)
      .sort()) {
      for (const { name, sides, attribution, gitOperation, restored, movedFrom } of await this.w.receipts(
        session,
      )) {
        const labels = [attribution, gitOperation, restored, movedFrom && basename(movedFrom)];
        rows.push(JSON.stringify([session, name, ...labels, ...sides]));
      }
      rows.push(`unknown to ${session}: ${await this.w.unknown(session)}`);
    }
    return rows.map((row) => row.replace(/\b[0-9a-f]{7,40}\b/g, '<commit>'));
  }

  async play() {
    for (const name of ['f', 'g'])
      put(this.w.file(name), Array.from({ length: 10 }, () => this.newLine(PERSON)).join(''));
    const reflog = this.below(4) === 0 ? 'git config core.logAllRefUpdates false' : ':';
    this.w.run(
      `git init -q --template=; ${reflog}; git symbolic-ref HEAD refs/heads/main; ${COMMIT}; ${COMMIT}
       git clone -q --template= . ../upstream; git remote add origin ../upstream; git fetch -q; git branch -q -u origin/main`,
    );
    this.log.push(reflog);
    for (let step = 0; step < STEPS; step++) await this.step();
    for (const { end } of this.open.values()) await end();
  }

  private newLine(author: string): string {
    const line = `line ${this.authors.size} by ${author}`;
    this.authors.set(line, author);
    return `${line}\n`;
  }

  /** The text with one line added, replaced or removed. */
  private edited(text: string, author: string): string {
    const lines: string[] = text.match(/.*\n/g) ?? [];
    const kind = this.pick(['add', 'add', 'add', 'replace', 'remove']);
    const at = this.below(lines.length + 1);
    const added = kind === 'remove' ? [] : [this.newLine(author)];
    const removed = lines.splice(at, kind === 'add' ? 0 : 1, ...added);
    this.log.push(`    at ${at}: -${removed.join('').trim()} +${added.join('').trim()}`);
    return lines.join('');
  }

  /** Runs a command that may fail, as git's often do. */
  private run(command: string, cwd = this.w.project): string {
    const { stdout, status } = spawnSync('sh', ['-c', command], { cwd, env: this.w.hooks.childEnv });
    if (status !== 0) this.log.push('    (failed)');
    nextMoment();
    return String(stdout);
  }

  private async step() {
    const who = this.pick([...this.sessions, ...this.sessions, PERSON, PERSON]);
    const kind = this.pick(
      'edit edit edit edit write write rename overlap overlap commit git git git git reset'.split(' '),
    );
    if (this.below(3) === 0) this.colleagueCommits();
    if (this.run('git ls-files -u') !== '') return this.settleConflict(who);
    if (kind === 'overlap' && who !== PERSON) return this.toggleLongCall(who);
    // What the person does in a terminal during a call cannot be told from the call's work, unless git did it.
    if (who === PERSON && kind !== 'git' && kind !== 'commit' && this.open.size > 0) return this.edit(who);
    if (kind === 'write') return this.write(who);
    if (kind === 'rename') return this.rename(who);
    if (kind === 'commit') return this.command(who, `git add -A; git commit -q -m 'step ${this.draws}'`);
    if (kind === 'reset') return this.reset(who, this.pick(RESETS));
    return kind === 'git' ? this.git(who) : this.edit(who);
  }

  private colleagueCommits() {
    const name = this.pick(
      readdirSync(this.w.file('../upstream'))
        .filter((each) => each !== '.git')
        .sort(),
    );
    const path = `../upstream/${name}`;
    this.log.push(`${COLLEAGUE} commits to ${name}`);
    put(this.w.file(path), this.edited(this.w.onDisk(path), COLLEAGUE));
    const rename = this.below(8) === 0 ? `git mv ${name} u${this.names++};` : '';
    if (rename) this.log.push(`    ${rename}`);
    this.run(`${rename} git commit -qam 'upstream ${this.draws}'`, this.w.file('../upstream'));
  }

  private async toggleLongCall(who: string) {
    const open = this.open.get(who);
    const command = this.pick(['npm test', 'npm run dev', 'tail -f log | grep error']);
    this.log.push(open ? `${who} ends its long call` : `${who} begins a long call: ${command}`);
    if (open) {
      this.open.delete(who);
      return open.end();
    }
    const { end } = await this.w.begin(who, 'Bash', { command });
    this.open.set(who, {
      end,
      mayWrite: command.startsWith('npm'),
      head: this.run('git rev-parse HEAD').trim(),
    });
  }

  /** Does the work as the person, within the session's long call, or in a call of its own. */
  private async command(
    who: string,
    command: string,
    work: (longCallsHead: string) => void = () => void this.run(command),
  ) {
    const isWithin = this.open.get(who)?.mayWrite && this.below(2) === 0;
    this.log.push(`${who}${isWithin ? ', in its long call' : ''}: ${command}`);
    if (who === PERSON || isWithin) return work(isWithin ? this.open.get(who).head : '');
    const { end } = await this.w.begin(who, 'Bash', { command });
    work('');
    await end();
  }

  private anyFile(): string {
    const names = [...this.files().keys()];
    return names.length === 0 || this.below(10) === 0 ? `n${this.names++}` : this.pick(names);
  }

  private async edit(who: string, name = this.anyFile(), change = (text) => this.edited(text, who)) {
    this.log.push(`${who} edits ${name}`);
    const text = change(this.files().get(name) ?? '');
    if (who === PERSON) this.w.save(name, text);
    else await this.w.edit(who, name, text);
  }

  private rewrite(who: string, name: string) {
    put(this.w.file(name), this.edited(this.files().get(name) ?? '', who));
    nextMoment();
  }

  private write(who: string) {
    const name = this.anyFile();
    return this.command(who, this.pick([`./generate > ${name}`, `./generate ${name}`]), () =>
      this.rewrite(who, name),
    );
  }

  private rename(who: string) {
    const [from, to] = [this.anyFile(), `r${this.names++}`];
    const command = `git mv ${from} ${to} || mv ${from} ${to}`;
    if (this.below(2) === 0) return this.command(who, command);
    return this.command(who, `${command}; ./generate ${to}`, () => {
      this.run(command);
      this.rewrite(who, to);
    });
  }

  private git(who: string) {
    const command = this.pick(GIT_COMMANDS);
    if (who === PERSON || this.below(3) > 0) return this.command(who, command);
    return this.command(who, `${command}; ./generate`, () => {
      this.run(command);
      if (this.run('git ls-files -u') === '') this.rewrite(who, this.anyFile());
    });
  }

  private reset(who: string, command: string) {
    return this.command(who, command, (longCallsHead) => {
      const earlier = new Set(this.lines());
      this.run(command);
      // Work that was uncommitted when a long call began is destroyed by its reset, even if it was committed in between.
      const committed = new Set(this.run(`git grep -h line ORIG_HEAD ${longCallsHead}`).split('\n'));
      for (const line of this.lines())
        if (!earlier.has(line) && committed.has(line)) this.putBack.get(who)?.add(line);
    });
  }

  private async settleConflict(who: string) {
    if (this.below(3) === 0 && (who !== PERSON || this.open.size === 0)) return this.reset(who, GIVE_UP);
    for (const [name, text] of this.files()) {
      if (text.includes('<<<<<<<')) await this.edit(who, name, () => text.replace(/^([<=>])\1{6}.*\n/gm, ''));
    }
    await this.command(who, GO_ON);
  }
}
