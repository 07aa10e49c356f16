/** A checkout in which the test also stages and commits. */
import assert from 'node:assert/strict';
import { chmodSync, readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { INIT } from '../../capture/workplace';
import { put } from '../../recorder/recording';
import { text, treeOf } from '../desk';
import { BASE, Checkout } from '../fate/checkout';

export class Committer extends Checkout {
  constructor(files = { f: text(BASE) }, setUp = INIT) {
    super(files, `${setUp}; git config user.name Test; git config user.email test@example.invalid`);
  }

  /** A file's lines as words: in a commit, or with an empty revision in the index. */
  words(revision = 'HEAD', name = 'f') {
    return this.run(`git show '${revision}:${name}'`).trimEnd().replaceAll('\n', ' ');
  }

  short(folder = '.') {
    return this.run(`git -C ${folder} status --porcelain -uall`).split('\n').slice(0, -1);
  }

  gitHook(name, script) {
    const path = this.file(`.git/hooks/${name}`);
    put(path, `#!/bin/sh\n${script}\n`);
    chmodSync(path, 0o755);
  }

  named(...names) {
    return { paths: names.map((name) => [this.file(name)]) };
  }

  stage(session = 'a', narrowing = {}) {
    return this.untouched(() => this.api.stage({ session, ...narrowing }));
  }

  commit(session = 'a', narrowing = {}) {
    return this.untouched(() => this.api.commit({ session, ...narrowing }, { text: `Work of ${session}` }));
  }

  /** Each file that is left out, with the reason. */
  leftOut({ plan }) {
    return plan.leftOut.map(({ path, reason }) => `${relative(this.project, path)}: ${reason}`).join('\n');
  }

  /** What a run of ours has left in the git folder. */
  leftovers() {
    return readdirSync(join(this.project, '.git')).filter((name) => /lock|agent-lineage/.test(name));
  }

  private async untouched(work) {
    const before = treeOf(this.project);
    const result = await work();
    assert.deepEqual([treeOf(this.project), this.leftovers()], [before, []]);
    return result;
  }
}

/** Session `a` has added a first line to `f`, and `b` a last one. */
export async function twoSessions() {
  const c = new Committer();
  await c.write('a', `alpha ${BASE}`);
  await c.write('b', `alpha ${BASE} beta`);
  return c;
}

/** For hooks that write the working files. */
export const commitFreely = (c) => c.api.commit({ session: 'a' }, { text: 'Work' });

/** Formats the staged version and the working file, each by itself. */
export const FORMAT_BOTH = `id=$(git show :f | sed 's/alpha/alpha;/' | git hash-object -w --stdin)
  git update-index --cacheinfo 100644,$id,f; sed 's/alpha/alpha;/' f > .git/new; cat .git/new > f`;
