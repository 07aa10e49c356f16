/** Random work of three sessions and a person in one checkout, committed piece by piece. Every line is unique. */
import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { put } from '../../recorder/recording';
import { search } from '../../support/properties';
import { onPosix } from '../../support/skipping';
import { Dice } from '../histories/dice';
import { type FileForm, fileOf, formOf } from '../histories/file-forms';
import { Committer } from './committer';

const SESSIONS = ['a', 'b', 'c'];
const PERSON = 'person';
const STEPS = 14;
const KINDS =
  'add add add add replace replace replace remove create delete rename chmod stage add-file commit'.split(
    ' ',
  );

const linesIn = (contents: string): string[] => contents.match(/\w+/g) ?? [];

const writerOf = (line: string) => line.split('_')[0];

class Story extends Dice {
  lines = 0;
  c: Committer;
  form: FileForm;
  /** Who took each line off the disk. */
  removers = new Map<string, string>();
  log: string[] = [];

  constructor(seed: number) {
    super(seed);
    this.form = formOf(seed);
    const base = (count: number) => fileOf(this.newLines('base', count), this.form);
    this.c = new Committer({ f: base(8), g: base(5) });
  }

  /** Each line of a commit or of the index as `name:line`. Checks that each file has the story's form. */
  rows(where: 'HEAD' | '--cached'): string[] {
    const [args, revision] = where === 'HEAD' ? ['. HEAD', ''] : ['--cached .', ':'];
    const script = `for name in $(git grep -l ${args}); do printf '%s\\0' $name; git show ${revision}$name; printf '\\0'; done`;
    return [...this.c.run(script).matchAll(/([^\0]*)\0([^\0]*)\0/g)].flatMap(([, name, text]) => {
      const contents = Buffer.from(text).toString('latin1');
      assert.equal(contents, fileOf(linesIn(contents), this.form), name);
      return linesIn(contents).map((line) => `${name}:${line}`);
    });
  }

  newLines(who: string, count: number): string[] {
    return Array.from({ length: count }, () => `${who}_${this.lines++}`);
  }

  names = () => readdirSync(this.c.project).filter((name) => name !== '.git');

  linesOf = (name: string) => linesIn(this.c.onDisk(name));

  /** All lines of all files of a commit, or of the index. */
  stored(where: 'HEAD' | '--cached'): string[] {
    return this.rows(where).map((row) => row.slice(row.lastIndexOf(':') + 1));
  }

  async step() {
    const [who, kind, name] = [this.pick([...SESSIONS, PERSON]), this.pick(KINDS), this.pick(this.names())];
    const fresh = `n${this.draws}`;
    if (kind === 'stage' || kind === 'commit') return this.take(kind, [this.pick(SESSIONS)]);
    if (kind === 'add-file') return this.run(PERSON, `git add ${name}`);
    if (kind === 'chmod') return this.run(who, `chmod +x ${name}`);
    if (kind === 'create') return this.write(who, fresh, this.newLines(who, 3));
    if (kind === 'rename') return this.run(this.pick(SESSIONS), `mv ${name} ${fresh}`);
    const lines = this.linesOf(name);
    if (kind === 'delete' && this.names().length > 1) {
      for (const line of lines) this.removers.set(line, who);
      return this.run(who, `rm ${name}`);
    }
    const removing = kind === 'add' || lines.length < 3 ? 0 : 1 + this.below(2);
    const added = kind === 'remove' && removing > 0 ? [] : this.newLines(who, 1 + this.below(3));
    for (const line of lines.splice(this.below(lines.length + 1 - removing), removing, ...added))
      this.removers.set(line, who);
    return this.write(who, name, lines);
  }

  async write(who: string, name: string, lines: string[]) {
    this.log.push(`${who} writes ${name}: ${lines.join(' ')}`);
    const bytes = Buffer.from(fileOf(lines, this.form), 'latin1');
    if (who !== PERSON) await this.c.edit(who, name, bytes);
    else if (existsSync(this.c.file(name)) && this.below(2) === 0) this.c.save(name, bytes);
    else put(this.c.file(name), bytes);
  }

  async run(who: string, command: string) {
    this.log.push(`${who}: ${command}`);
    await (who === PERSON ? this.c.run(command) : this.c.shell(who, command));
  }

  /** Stages or commits, and checks that nothing of another session went in and nothing else that was staged went out. */
  async take(verb: string, sessions: string[]) {
    const [head, index] = [this.stored('HEAD'), this.stored('--cached')];
    const staged = this.rows('--cached');
    const result = await this.c[verb](sessions[0], { with: sessions.slice(1) });
    this.log.push(`${verb} ${sessions}: ${result.outcome.kind} ${this.c.leftOut(result)}`);
    assert.notEqual(result.outcome.kind, 'refused');
    const [newHead, newIndex] = [this.stored('HEAD'), this.stored('--cached')];
    const onDisk = this.names().flatMap(this.linesOf);
    const isOthers = (who: string | undefined) => SESSIONS.includes(who) && !sessions.includes(who);
    const hasTouchUps = result.plan.taken.some(({ notes }) => /touched up/.test(notes.join()));

    // Where a rename is staged under both names, what only the old name has was staged for removal already.
    const linesAt = (path) =>
      staged.filter((row) => row.startsWith(`${basename(path)}:`)).map((row) => row.split(':')[1]);
    const leftBehind = result.plan.taken.flatMap(({ path, previousPath }) =>
      previousPath && linesAt(path).length > 0
        ? linesAt(previousPath).filter((line) => !linesAt(path).includes(line))
        : [],
    );

    for (const [before, after] of [
      [head, newHead],
      [index.filter((line) => !leftBehind.includes(line) || newIndex.includes(line)), newIndex],
    ]) {
      for (const line of after.filter((each) => !before.includes(each))) {
        assert.ok(onDisk.includes(line), `${line} went in, and is not on the disk`);
        assert.ok(
          sessions.includes(writerOf(line)) || (writerOf(line) === PERSON && hasTouchUps),
          `${line} went in`,
        );
      }
      for (const line of before.filter((each) => !after.includes(each)))
        assert.ok(
          !onDisk.includes(line) && !this.isOthersRemoval(line, isOthers, result),
          `${line} went out`,
        );
    }
    const named = [...this.rows('HEAD'), ...this.rows('--cached')];
    assert.equal(new Set(named).size, named.length, 'a line is doubled');
    if (verb === 'stage') assert.deepEqual(newHead, head);
    for (const line of newHead.filter((each) => !head.includes(each)))
      assert.ok(newIndex.includes(line), `${line} shows as a staged removal`);
    for (const line of index.filter((each) => !head.includes(each) && !newIndex.includes(each)))
      assert.ok(sessions.includes(writerOf(line)), `${line} is no longer staged`);
    if (result.plan.leftOut.length === 0)
      for (const line of onDisk.filter((each) => sessions.includes(writerOf(each))))
        assert.ok((verb === 'stage' ? newIndex : newHead).includes(line), `${line} stayed behind unnamed`);
    return result;
  }

  /** Whoever deletes a file removes all of it. */
  isOthersRemoval(line: string, isOthers: (who: string | undefined) => boolean, { plan }) {
    return isOthers(this.removers.get(line)) && !plan.taken.some(({ status }) => status === 'deleted');
  }

  /** Each session, with those that it turns out to need, and then the person's rest. */
  async finish() {
    const { c } = this;
    const workingTree = c.run('export GIT_INDEX_FILE=$PWD/.git/all; git add -A; git write-tree');
    const unstaged = this.below(2) === 0;
    if (unstaged) await this.run(PERSON, 'git reset -q');
    const waiting = [...SESSIONS];
    while (waiting.length > 0) {
      let sessions = waiting.splice(this.below(waiting.length), 1);
      for (let count = 0; count < sessions.length;) {
        count = sessions.length;
        const { plan } = await this.take('commit', sessions);
        const needed = plan.leftOut.flatMap(({ needs }) => needs.map(({ id }) => c.nativeId(id)));
        sessions = [...new Set([...sessions, ...needed])];
      }
    }
    if (unstaged) {
      assert.equal(c.run('git diff --cached --name-only'), '');
      const [committed, onDisk] = [this.stored('HEAD'), this.names().flatMap(this.linesOf)];
      assert.deepEqual(
        committed.filter((line) => !onDisk.includes(line) && this.removers.get(line) !== PERSON),
        [],
        "only the person's removals are left",
      );
      for (const name of this.names()) {
        const lines = this.linesOf(name);
        const rest = lines.filter((line) => !committed.includes(line));
        assert.deepEqual(
          rest.filter((line) => writerOf(line) !== PERSON),
          [],
          "only the person's lines are left",
        );
        const positions = lines.map((line) => committed.indexOf(line)).filter((at) => at >= 0);
        assert.deepEqual(
          positions,
          positions.toSorted((x, y) => x - y),
          `${name} is committed in its order`,
        );
      }
    }
    c.run('git add -A; git commit -q --allow-empty -m Rest');
    assert.deepEqual([c.run('git rev-parse HEAD^{tree}'), c.short()], [workingTree, []]);
  }
}

onPosix('committing every session and then the rest', () => {
  const { seed: first, numRuns } = search({ seed: 1, numRuns: 8 });
  for (let seed = first; seed < first + numRuns; seed++) {
    it(`gives the working tree, and no commit holds another's line, in history ${seed}`, async () => {
      const story = new Story(seed);
      try {
        story.c.api.lookAgain([story.c.project]);
        for (const session of SESSIONS) await story.c.prompt(session, 'p1', 'Work');
        for (let step = 0; step < STEPS; step++) await story.step();
        await story.finish();
      } catch (error) {
        throw new Error([error.message, ...story.log].join('\n'), { cause: error });
      }
    });
  }
});
