/** What happens to the working files while a commit's git hooks run. */
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { onPosix } from '../../support/skipping';
import { text } from '../desk';
import { BASE } from '../fate/checkout';
import { commitFreely, Committer, FORMAT_BOTH, twoSessions } from './committer';

/** Commits `a`'s work, and does `work` between the two parts of a pre-commit hook. */
async function commitDuring(c, work, { before = ':', after = ':' } = {}) {
  c.gitHook(
    'pre-commit',
    `${before}; : > .git/running; while [ -e .git/running ]; do sleep 0.05; done; ${after}`,
  );
  const committing = commitFreely(c);
  while (!existsSync(c.file('.git/running'))) await setTimeout(20);
  await work();
  c.run('rm .git/running');
  return committing;
}

async function oneSession() {
  const c = new Committer();
  await c.write('a', `alpha ${BASE}`);
  return c;
}

const beginCommand = (c, session) => c.begin(session, 'Bash', { command: 'npm run check' });

onPosix('what others write while a git hook runs', () => {
  const withBeta = `alpha ${BASE} beta`;
  for (const [who, write] of [
    ["another's edit", (c) => c.write('b', withBeta)],
    ["another's command", (c) => c.shell('b', 'echo beta >> f')],
    ["another's command that still runs", async (c) => (await beginCommand(c, 'b'), c.run('echo beta >> f'))],
    [
      "the person's save beside a call",
      async (c) => (await beginCommand(c, 'a'), c.save('f', text(withBeta))),
    ],
  ] as const) {
    it(`stays out of the commit: ${who}`, async () => {
      const c = await oneSession();
      const { outcome } = await commitDuring(c, () => write(c), { after: 'git add f' });
      assert.match(outcome.reason, /added f while somebody else may have been writing there.* taken back/);
      assert.deepEqual([c.words(), c.words(''), c.onDisk('f')], [BASE, BASE, text(withBeta)]);
    });
  }

  it("is named if it cannot be told from the hook's own work", async () => {
    const c = await oneSession();
    const { outcome } = await commitDuring(c, () => c.run('echo beta >> f'), { after: 'git add f' });
    assert.deepEqual(outcome.byHooks, { dropped: [], changed: [c.file('f')] });
  });

  for (const [what, write] of [
    ['an edit that waits', (c) => c.begin('b', 'Edit', { file_path: c.file('f') })],
    ['an edit that the hook does not add', (c) => c.write('b', `alpha; ${BASE} beta gamma`)],
  ] as const) {
    it(`does not stop a formatter: ${what}`, async () => {
      const c = await twoSessions();
      const { outcome } = await commitDuring(c, () => write(c), { before: FORMAT_BOTH });
      assert.deepEqual([outcome.byHooks, c.words()], [{ dropped: [], changed: [] }, `alpha; ${BASE}`]);
    });
  }

  it("does not stop a linter's fix of the taken lines: a command that runs", async () => {
    const c = await oneSession();
    await beginCommand(c, 'b');
    c.gitHook('pre-commit', `sed 's/alpha/fixed/' f > .git/new; cat .git/new > f; git add f`);
    await commitFreely(c);
    assert.equal(c.words(), `fixed ${BASE}`);
  });

  for (const runner of ['a', 'c']) {
    it(`leaves the lines that the hook formats with their owners, during a command of ${runner}`, async () => {
      const c = new Committer({ f: text(BASE), g: text(BASE) });
      await c.write('a', `alpha ${BASE}`);
      await c.write('b', `alpha ${BASE} beta`);
      c.save('g', text(`${BASE} mine`));
      c.gitHook(
        'pre-commit',
        `for name in f g; do sed -E 's/(alpha|beta|mine)$/&;/' $name > .git/new; cat .git/new > $name; done; exit 1`,
      );
      const { end } = await beginCommand(c, runner);
      await commitFreely(c);
      await end('PostToolUse');
      c.run('rm .git/hooks/pre-commit');

      await c.commit('b');
      assert.equal(c.words(), `${BASE} beta;`);
      await c.commit('a');
      assert.deepEqual([c.words(), c.short()], [`alpha; ${BASE} beta;`, [' M g']]);
    });
  }
});

onPosix('uncommitted work that a git hook drops', () => {
  /** Each damaged file's name, with the contents that are offered back. */
  const offered = (c, { damaged }) =>
    Object.fromEntries(damaged.map(({ path, copy }) => [basename(path), copy && c.run(`git show ${copy}`)]));

  async function withWorkInTwoFiles() {
    const c = new Committer({ f: text(BASE), g: 'a > b\n' });
    await c.write('a', `alpha ${BASE}`);
    await c.edit('b', 'g', 'a <= b\n');
    return c;
  }

  it('is offered back from a file that is committed in part', async () => {
    const c = await twoSessions();
    c.gitHook('pre-commit', 'git stash -q --keep-index');
    assert.deepEqual(offered(c, await commitFreely(c)), { f: text(`alpha ${BASE} beta`) });
  });

  for (const [script, outcome, lost] of [
    ['git checkout -- .', 'committed', { g: 'a <= b\n' }],
    ['git stash -q --keep-index; exit 1', 'refused', { g: 'a <= b\n' }],
    ['git clean -fq', 'committed', { mine: 'mine\n' }],
    ['git reset -q --hard; exit 1', 'refused', { f: text(`alpha ${BASE}`), g: 'a <= b\n' }],
    [`echo 'a > b;' > g`, 'committed', { g: 'a <= b\n' }],
    [`echo '(a <= b);' > g; echo more >> mine`, 'committed', {}],
  ] as const) {
    it(`is told and offered back after: ${script}`, async () => {
      const c = await withWorkInTwoFiles();
      c.run('echo mine > mine; git config core.hooksPath .git/hooks/own');
      c.gitHook('own/pre-commit', script);
      const result = await commitFreely(c);
      assert.deepEqual([result.outcome.kind, offered(c, result)], [outcome, lost]);
    });
  }

  it('is told without a copy of a secret, and of a deletion', async () => {
    const c = new Committer({ f: text(BASE), '.env': 'KEY=old\n', gone: 'x\n' });
    await c.write('a', `alpha ${BASE}`);
    c.run('echo KEY=new > .env; rm gone');
    c.gitHook('pre-commit', 'git checkout -- .');
    assert.deepEqual(offered(c, await commitFreely(c)), { '.env': null, gone: null });
    c.run('! git cat-file -e $(echo KEY=new | git hash-object --stdin)');
  });

  it('is offered back while an edit of the file waits', async () => {
    const c = await withWorkInTwoFiles();
    await c.begin('c', 'Edit', { file_path: c.file('g') });
    c.gitHook('pre-commit', 'git checkout -- .');
    assert.deepEqual(offered(c, await commitFreely(c)), { g: 'a <= b\n' });
  });

  it('is not what an agent takes back by itself meanwhile', async () => {
    const c = await withWorkInTwoFiles();
    const { outcome, damaged } = await commitDuring(c, () => c.edit('b', 'g', 'a > b\n'));
    assert.deepEqual([outcome.kind, damaged], ['committed', []]);
  });
});
