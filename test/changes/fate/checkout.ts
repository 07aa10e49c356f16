/** A git checkout in which the test plays sessions, and asks what became of their work. */
import assert from 'node:assert/strict';
import { relative } from 'node:path';
import { INIT } from '../../capture/workplace';
import { put } from '../../recorder/recording';
import { runCli } from '../../support/cli';
import { Desk, text } from '../desk';

export const BASE = 'one two three four five';
export const EDITED = 'one alpha two three four five';
export const LONG_AGO = 'export GIT_COMMITTER_DATE=2001-01-01T00:00:00';

export class Checkout extends Desk {
  constructor(files = { f: text(BASE) }, setUp = INIT) {
    super(files);
    this.run(setUp);
  }

  /** A session's edit, or with no session the person's, from words that are one line each. */
  async write(who, words, name = 'f', fields = {}) {
    if (who === null) put(this.file(name), text(words));
    else await this.edit(who, name, text(words), fields);
  }

  head(revision = 'HEAD') {
    return this.run(`git rev-parse ${revision}`).trim();
  }

  nativeId(id) {
    return this.api.session(id).nativeId;
  }

  async row(session, name = 'f', narrowing = {}) {
    await this.sync();
    return this.api
      .filesWithin(session, undefined, narrowing)
      .files.find(({ path }) => path === this.file(name));
  }

  /** Such as `pending waiting` or `overwritten by b`. */
  async fate(session, name = 'f', narrowing = {}) {
    const { fate, waiting, overwrittenBy, erased } = await this.row(session, name, narrowing);
    return [
      fate,
      overwrittenBy && `by ${this.nativeId(overwrittenBy.id)}`,
      waiting && 'waiting',
      erased && `erased ${erased.lines}`,
    ]
      .filter(Boolean)
      .join(' ');
  }

  /** Each uncommitted file's owners, such as `a +1 -0, you +0 -1`. */
  async status(folder = this.project) {
    await this.sync();
    return Object.fromEntries(
      this.api
        .status(folder)
        .files.map(({ path, owners, unowned, hasUnowned }) => [
          relative(folder, path),
          [
            ...owners.map((owner) => [this.nativeId(owner.root), owner]).sort(),
            ...(hasUnowned ? [['you', unowned]] : []),
          ]
            .map(([who, { added, removed }]) => `${who} +${added} -${removed}`)
            .join(', '),
        ]),
    );
  }

  /** The left side of the file's pending diff, as words. */
  async leftSide(session, name = 'f', key = {}) {
    const { newestReceipt: receipt } = await this.row(session, name);
    const state = this.api.pendingBase({ session, receipt, ...key });
    return state.kind === 'bytes'
      ? Buffer.from(state.bytes).toString('latin1').trimEnd().replaceAll('\n', ' ')
      : `<${state.kind}>`;
  }

  /** The changed lines of a patch, as words. */
  async patchLines(session, part, near = this.project) {
    await this.sync();
    const patch = String(Buffer.from(this.api.patch({ session }, near, part).bytes));
    return (patch.match(/^[-+](?![-+]{2} ).*/gm) ?? []).join(' ');
  }

  /** For each line its author, and after a slash its owner if that is another. */
  async blame(name = 'f') {
    await this.sync();
    const { changes, lines, owners } = this.api.blame(
      [this.file(name)],
      Buffer.from(this.onDisk(name), 'latin1'),
    );
    const who = (index) => (index === null ? '-' : this.nativeId(changes[index].origin.id));
    return lines
      .map((author, at) =>
        who(author) === who(owners[at]) ? who(author) : `${who(author)}/${who(owners[at])}`,
      )
      .join(' ');
  }

  cli(args, cwd = this.project) {
    return runCli({ ...this.hooks, env: this.hooks.childEnv }, args, { cwd });
  }

  json(args, cwd = this.project) {
    const { code, stdout, stderr } = this.cli([...args, '--json'], cwd);
    assert.equal(code, 0, stderr);
    return JSON.parse(stdout);
  }
}

/** A checkout in which session `a` has written these words to `f`. */
export async function edited(words = EDITED) {
  const c = new Checkout();
  await c.write('a', words);
  return c;
}
