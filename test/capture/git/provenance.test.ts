/** Whose lines are whose when a command runs git, in each way that git can keep its refs. */
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { cached, NEW_GIT_VERSION } from '../../../scripts/lib/programs.mjs';
import { COMMIT, INIT, onPosix, Workplace } from '../workplace';

const BASE = 'one two three four five six seven eight';
const asLines = (words) => `${words.replaceAll(' ', '\n')}\n`;
/** Shell commands that put a line above or below another, or in its place. `sed -i` differs between systems. */
const rewrite = (name, script) => `awk '${script} 1' ${name} > ../next; cat ../next > ${name}`;
const above = (line, text, name = 'f') => rewrite(name, `$0 == "${line}" { print "${text}" }`);
const replace = (line, text, name = 'f') => rewrite(name, `$0 == "${line}" { $0 = "${text}" }`);
const remove = (line, name = 'f') => rewrite(name, `$0 == "${line}" { next }`);
const commit = (subject) => `git add -A; git commit -q -m ${subject}`;

/** The branch `up` has a colleague's line above `two`. */
const upstream = (change = above('two', 'THEIRS')) =>
  `git checkout -q -b up; ${change}; ${commit('theirs')}; git checkout -q main`;
const MINE = above('five', 'MINE');
const OWN = above('eight', 'OWN');
const COMMITTED = `${MINE}; ${commit('mine')}`;
/** Its index has to be older than the call. */
const SIDE = 'git worktree add -q ../side; sleep 0.05';
const CLASH = `${upstream(replace('two', 'THEIRS'))}; ${replace('two', 'MINE')}; ${commit('mine')}`;
const RENAMED_TWICE = `${upstream(`git mv f y; ${above('two', 'THEIRS', 'y')}`)}; git mv f z; ${above('five', 'MINE', 'z')}; ${commit('moved')}`;
const ADDS_FILE = upstream('printf "%s\\n" red green blue white black > y');

/** Each row: what the person prepared, the agent's command, and its own changes as `-line` and `+line`. */
const CASES = {
  'a fast-forward': [upstream(), `git pull -q --ff-only . up; ${OWN}`, '+OWN'],
  'a pull over uncommitted work': [
    `${upstream()}; ${MINE}`,
    `git pull -q --rebase --autostash . up; ${OWN}`,
    '+OWN',
  ],
  'stash, pull and pop in one command': [
    `${upstream()}; ${MINE}`,
    'git stash -q; git merge -q up; git stash pop',
    '',
  ],
  'a pull from a commit that it fetches': [
    `git clone -q . ../other; (cd ../other; ${above('two', 'THEIRS')}; ${commit('theirs')})`,
    `${OWN}; ${commit('own')}; git pull -q --no-rebase --no-edit ../other main`,
    '+OWN',
  ],
  'its own commit, rebased': [
    `${upstream()}; ${COMMITTED}`,
    `${OWN}; ${commit('own')}; git rebase -q up`,
    '+OWN',
  ],
  'its own commit, pushed': [
    'git init -q --bare ../bare; git remote add origin ../bare',
    `${OWN}; ${commit('own')}; git push -q origin main`,
    '+OWN',
  ],
  'its own branch, merged': [
    ':',
    `git checkout -q -b x; ${OWN}; ${commit('own')}; git checkout -q main; git merge -q --no-ff --no-edit x`,
    '+OWN',
  ],
  'its own commit, picked': [
    `git branch x; ${COMMITTED}`,
    `git checkout -q x; ${OWN}; ${commit('own')}; git checkout -q main; git cherry-pick x`,
    '+OWN',
  ],
  'its own work, stashed and popped': [':', `${OWN}; git stash -q; git stash apply`, '+OWN'],
  'a pulled line that it then rewrites': [
    upstream(`${above('two', 'THEIRS')}; ${above('four', 'MORE')}`),
    `git merge -q up; ${replace('THEIRS', 'OWN')}`,
    '-THEIRS +OWN',
  ],
  'a pulled line that it writes elsewhere too': [
    upstream(),
    `git merge -q up; ${above('eight', 'THEIRS')}`,
    '+THEIRS',
  ],
  'a cherry-pick': [`${upstream()}; ${COMMITTED}`, `git cherry-pick up; ${OWN}`, '+OWN'],
  'two picks, of which the second rewrites the first': [
    `${upstream(`${replace('two', 'FIRST')}; ${commit('first')}; ${replace('FIRST', 'SECOND')}`)}; ${COMMITTED}`,
    `git cherry-pick up~1 up; ${OWN}`,
    '+OWN',
  ],
  'a reverted commit': [
    `${replace('two', 'MINE')}; ${commit('mine')}`,
    `git revert --no-edit HEAD; ${OWN}`,
    '+OWN',
  ],
  'a rebase of another branch': [`${upstream()}; ${COMMITTED}`, `git rebase -q main up; ${OWN}`, '+OWN'],
  'a squashed merge': [`${upstream()}; ${COMMITTED}`, `git merge -q --squash up; ${OWN}`, '+OWN'],
  'a squashed merge that it commits': [
    `${upstream()}; ${COMMITTED}`,
    `git merge -q --squash up; ${OWN}; ${commit('both')}`,
    '+OWN',
  ],
  'a squashed merge whose branch it deletes': [
    `${upstream()}; ${COMMITTED}`,
    `git merge -q --squash up; ${OWN}; ${commit('both')}; git branch -qD up`,
    '+OWN',
  ],
  'a merge without a commit': [`${upstream()}; ${COMMITTED}`, `git merge -q --no-commit up; ${OWN}`, '+OWN'],
  'a merge that stops': [CLASH, `git merge up || ${OWN}`, '+OWN'],
  'a merge that stops and shows the ancestor': [
    `${CLASH}; git config merge.conflictStyle diff3`,
    'git merge up || :',
    '',
  ],
  'a rebase that stops': [CLASH, 'git rebase up || :', ''],
  'a cherry-pick that stops': [CLASH, 'git cherry-pick up || :', ''],
  'a rebase that stops with work held aside': [
    `${CLASH}; ${above('seven', 'DIRTY')}`,
    'git rebase --autostash up || :',
    '',
  ],
  'an aborted merge': [`${CLASH}; git merge up || :`, 'git merge --abort', ''],
  'an aborted rebase': [`${CLASH}; git rebase up || :`, 'git rebase --abort', ''],
  'an aborted rebase of a merge that was resolved': [
    `${upstream()}; ${above('two', 'MINE')}; ${commit('mine')}; git merge up || :
     grep -v '^[<=>]' f > ../next; cat ../next > f; ${commit('merged')}; git rebase up || :`,
    'git rebase --abort',
    '',
  ],
  'a merge that stops in a small file that it renames': [
    `${upstream(`git mv f y; ${replace('two', 'THEIRS', 'y')}`)}; ${replace('two', 'MINE')}; ${remove('seven')}; ${commit('mine')}`,
    'git merge up || :',
    '',
  ],
  'a pop that conflicts': [
    `${replace('two', 'MINE')}; git stash -q; ${replace('two', 'LATER')}; ${commit('later')}`,
    'git stash pop || :',
    '',
  ],
  'an older stash, applied': [
    `${MINE}; git stash -q; echo x >> g; git stash -q`,
    `git stash apply 'stash@{1}'; ${OWN}`,
    '+OWN',
  ],
  "a stash's line, written elsewhere": [`${MINE}; git stash -q`, above('two', 'MINE'), '+MINE'],
  'work that also lies in a stash, discarded': [
    `${MINE}; git stash -q; git stash apply`,
    'git checkout -q .',
    '',
  ],
  'work that also lies in a stash, rewritten': [
    `${MINE}; git stash -q; git stash apply`,
    replace('MINE', 'OWN'),
    '-MINE +OWN',
  ],
  'a stash that was applied earlier, dropped': [
    `${MINE}; git stash -q; git stash apply`,
    'git stash drop',
    '',
  ],
  'a pull that renames an edited file': [
    `${upstream(`git mv f z; ${above('two', 'THEIRS', 'z')}`)}; ${COMMITTED}`,
    `git merge -q --no-edit up; ${above('eight', 'OWN', 'z')}`,
    '+OWN',
  ],
  'a pull into a file that was renamed here': [
    `${upstream()}; git mv f z; ${commit('moved')}`,
    'git merge -q --no-edit up',
    '',
  ],
  'a rebase onto a rename': [
    `${upstream(`git mv f y; ${above('two', 'THEIRS', 'y')}`)}; ${COMMITTED}`,
    'git rebase -q up',
    '',
  ],
  'a rebase of a rename': [`${upstream()}; git mv f z; ${commit('moved')}`, 'git rebase -q up', ''],
  'a pop into a file that was renamed since': [
    `${MINE}; git stash -q; git mv f z; ${commit('moved')}`,
    'git stash pop',
    '',
  ],

  'a pull and a pop that conflicts': [
    `${upstream(replace('two', 'THEIRS'))}; ${replace('two', 'MINE')}; ${above('seven', 'MORE')}`,
    'git stash -q; git merge -q up; git stash pop || :',
    '',
  ],
  'its own work, left in a stash': [MINE, `${OWN}; git stash -q`, '+OWN'],
  'a file that both sides renamed': [RENAMED_TWICE, 'git merge up || :', ''],
  'an aborted merge of such a file': [`${RENAMED_TWICE}; git merge up || :`, 'git merge --abort', ''],
  'a hard reset of such a file, edited since': [
    `${RENAMED_TWICE}; git merge up || :; ${above('seven', 'DIRTY', 'z')}`,
    'git reset -q --hard',
    '-DIRTY',
  ],
  'a pulled file that it renames': [ADDS_FILE, 'git merge -q up; git mv y z', ''],
  'a pulled file that it renames and edits': [
    ADDS_FILE,
    `git merge -q up; mv y z; ${above('blue', 'OWN', 'z')}`,
    '+OWN',
  ],
  'a file that a pull renames, and it renames again': [
    upstream(`git mv f y; ${above('two', 'THEIRS', 'y')}`),
    `git merge -q up; git mv y z; ${above('eight', 'OWN', 'z')}`,
    '+OWN',
  ],
  'a rebased rename that it renames again': [
    `${upstream()}; git mv f y; ${commit('moved')}`,
    'git rebase -q up; git mv y z',
    '',
  ],
  'a popped file that it renames': [
    'printf "%s\\n" red green blue > y; git stash -q -u',
    'git stash pop; mv y z',
    '',
  ],
  'its own work, stashed between a commit and a merge': [
    `${upstream()}; ${COMMITTED}; ${above('seven', 'DIRTY')}`,
    `${commit('dirty')}; ${OWN}; git stash -q; git merge -q --no-edit up`,
    '+OWN',
  ],
  'a stash of a renamed file and its copy': [
    `git mv f y; cp y z; ${above('two', 'MINE', 'z')}; git add z`,
    'git stash -q',
    '',
  ],
  'a merge, then a mixed reset': [upstream(), `git merge -q up; ${OWN}; git reset -q HEAD~1`, '+OWN'],
  'a merge, then a reset of its last commit': [
    upstream(`echo more >> g; ${commit('first')}; ${above('two', 'THEIRS')}`),
    `git merge -q up; ${OWN}; git reset -q --soft HEAD~1`,
    '+OWN',
  ],
  'a merge, then a hard reset': [upstream(), `git merge -q up; git reset -q --hard HEAD~1; ${OWN}`, '+OWN'],
  'its own work, stashed after a commit': [
    MINE,
    `${commit('mine')}; ${OWN}; git stash -q; ${above('two', 'LATER')}`,
    '+OWN +LATER',
  ],

  'a file taken from another branch': [upstream(), 'git checkout up -- f', '+THEIRS'],
  'a revert without a commit': [COMMITTED, 'git revert -n HEAD', '-MINE'],
  'an applied patch': [upstream(), 'git diff main up | git apply', '+THEIRS'],
  'an amended commit': [
    COMMITTED,
    `${remove('MINE')}; ${OWN}; git commit -qa --amend -m other`,
    '-MINE +OWN',
  ],
  'commits squashed by a soft reset': [
    COMMITTED,
    `git reset -q --soft HEAD~1; ${OWN}; ${commit('both')}`,
    '+OWN',
  ],
  'a line rewritten after a soft reset': [
    COMMITTED,
    `git reset -q --soft HEAD~1; ${replace('MINE', 'OWN')}`,
    '-MINE +OWN',
  ],

  'a hard reset': [MINE, 'git reset -q --hard', '-MINE'],
  'a hard reset to another commit': [`${upstream()}; ${MINE}`, 'git reset -q --hard up', '-MINE'],
  'a hard reset over the same place': [
    `${upstream()}; ${above('two', 'MINE')}`,
    'git reset -q --hard up',
    '-MINE',
  ],
  'a hard reset that drops a commit': [
    `${COMMITTED}; ${above('two', 'DIRTY')}`,
    'git reset -q --hard HEAD~1',
    '-DIRTY',
  ],
  'a hard reset of a file that was renamed in a commit and since': [
    `${upstream()}; git mv f y; ${commit('moved')}; git mv y z; ${above('five', 'MINE', 'z')}`,
    'git reset -q --hard up',
    '-MINE',
  ],
  'a forced checkout': [`${upstream()}; ${MINE}`, 'git checkout -qf up', '-MINE'],
  'work that it commits and resets away': [MINE, `${commit('wip')}; git reset -q --hard HEAD~1`, '-MINE'],
  'work that it stashes and drops': [MINE, 'git stash -q; git stash drop', '-MINE'],
  'an earlier stash, dropped': [`${MINE}; git stash -q`, 'git stash drop', '-MINE'],
  'a stash dropped beside an idle worktree': [`${SIDE}; ${MINE}; git stash -q`, 'git stash drop', '-MINE'],
  'a stash that is popped in another worktree': [
    `${SIDE}; ${MINE}; git stash -q; echo 'cd ../side; git stash pop' > ../pop`,
    'sh ../pop',
    '',
  ],
  "another worktree's stash, dropped": [
    `${SIDE}; cd ../side; ${MINE}; git stash -q; sleep 0.05`,
    'git stash drop',
    '',
  ],
};

/** Only a reflog shows the commits that HEAD passed through. */
const CASES_WITH_REFLOG = {
  'a pick that it amends': [
    `${upstream()}; ${COMMITTED}`,
    `git cherry-pick up; ${OWN}; git commit -qa --amend --reset-author -m other`,
    '+OWN',
  ],
  'a pick that it rebases': [
    `${upstream()}; git checkout -q -b x; echo x > x; ${commit('x')}; git checkout -q main; ${COMMITTED}`,
    `git cherry-pick up; git rebase -q x; ${OWN}`,
    '+OWN',
  ],
  'a branch that it checks out and squashes by a soft reset': [
    upstream(),
    `git checkout -q up; git reset -q --soft main; ${OWN}; ${commit('both')}`,
    '+OWN',
  ],
};

const newGit = cached(`git-${NEW_GIT_VERSION}`);

const REPOSITORIES = {
  'with a reflog': 'git init -q',
  'without a reflog': 'git init -q; git config core.logAllRefUpdates false',
  'in a reftable': 'git init -q --ref-format=reftable',
};

/** The lines that the session's own receipts removed and added, over all files. */
async function ownLines(w) {
  const own = (await w.receipts('a')).filter(({ gitOperation }) => gitOperation === null);
  const [before, after] = [0, 1].map((side) =>
    own.flatMap(({ sides }) => sides[side].match(/.*(?=\n)/g) ?? []),
  );
  const without = (lines, others) =>
    others.reduce((rest, line) => rest.filter((_, at) => at !== rest.indexOf(line)), lines);
  return [
    ...without(before, after).map((line) => `-${line}`),
    ...without(after, before).map((line) => `+${line}`),
  ]
    .filter((line) => line.length > 1)
    .join(' ');
}

for (const [kind, init] of Object.entries(REPOSITORIES)) {
  onPosix(`a call's own lines beside git's, ${kind}`, () => {
    before(function () {
      if (init.includes('reftable') && !newGit) this.skip();
    });

    async function after([prepare, command]) {
      const w = new Workplace({ f: asLines(BASE), g: 'other\n' });
      if (init.includes('reftable'))
        for (const env of [w.hooks.env, w.hooks.childEnv])
          env.PATH = join(newGit, 'bin') + delimiter + env.PATH;
      w.run(`${init}; git symbolic-ref HEAD refs/heads/main; ${COMMIT}; ${prepare}`);
      await w.shell('a', command);
      return w;
    }

    const cases = kind === 'without a reflog' ? CASES : { ...CASES, ...CASES_WITH_REFLOG };
    for (const [name, row] of Object.entries(cases)) {
      it(`${name}: ${row[2] || 'none'}`, async () => {
        const w = await after(row);
        assert.deepEqual([await ownLines(w), await w.unknown()], [row[2], []]);
      });
    }

    for (const [name, expected] of [
      ['a hard reset to another commit', 'one THEIRS two three four MINE five six seven eight'],
      ['a hard reset over the same place', 'one MINE THEIRS two three four five six seven eight'],
      ['an earlier stash, dropped', 'one two three four MINE five six seven eight'],
      ['a pull that renames an edited file', 'one THEIRS two three four MINE five six seven eight'],
    ]) {
      it(`a revert after ${name} leaves everyone else's lines`, async () => {
        const w = await after(CASES[name]);
        await w.sync();
        w.api.revert({ session: 'a' }, [], w.api.planRevert({ session: 'a' }, []));
        assert.equal(w.onDisk(existsSync(w.file('f')) ? 'f' : 'z'), asLines(expected));
      });
    }

    it('a revert after a hard reset of a renamed file leaves one copy of it', async () => {
      const w = await after(CASES['a hard reset of a file that was renamed in a commit and since']);
      await w.sync();
      w.api.revert({ session: 'a' }, [], w.api.planRevert({ session: 'a' }, []));
      assert.deepEqual(
        ['f', 'y', 'z'].filter((name) => existsSync(w.file(name))).map((name) => w.onDisk(name)),
        [asLines('one THEIRS two three four MINE five six seven eight')],
      );
    });

    it('a rebase onto a rename leaves the session no receipt of its own', async () => {
      const receipts = await (await after(CASES['a rebase onto a rename'])).receipts('a');
      assert.deepEqual(new Set(receipts.map(({ gitOperation }) => gitOperation !== null)), new Set([true]));
    });

    it('a stash of a squashed merge leaves the session no receipt of its own', async () => {
      const w = await after([`${upstream()}; git merge -q --squash up`, 'git stash -q']);
      assert.deepEqual(
        (await w.receipts('a')).map(({ gitOperation }) => gitOperation),
        ['stash'],
      );
    });

    it('a file that a stash also holds is renamed, not stashed and written anew', async () => {
      const prepare = 'printf "%s\\n" red green blue > y; git stash -q -u; git stash apply';
      const w = await after([prepare, `mv y z; ${above('blue', 'OWN', 'z')}`]);
      assert.equal(await ownLines(w), '+OWN');
    });

    it('a revert gives a pulled file the name that it came with', async () => {
      const w = await after(CASES['a pulled file that it renames and edits']);
      await w.sync();
      w.api.revert({ session: 'a' }, [], w.api.planRevert({ session: 'a' }, []));
      assert.deepEqual(
        [w.onDisk('y'), existsSync(w.file('z'))],
        [asLines('red green blue white black'), false],
      );
    });
  });
}

onPosix('a git operation in a call that overlaps other edits', () => {
  async function during(prepare, steps) {
    const w = new Workplace({ f: asLines(BASE) });
    w.run(`${INIT}; ${prepare}`);
    const { end } = await w.begin('a', 'Bash', { command: './sync' });
    await steps(w);
    await end();
    return w;
  }
  const theirEdit = (w) => w.edit('b', 'f', w.onDisk('f').replace('five', 'MINE\nfive'));

  it("leaves the call neither git's lines nor the edit's", async () => {
    const w = await during(upstream(), async (w) => {
      await theirEdit(w);
      w.run(`git pull -q --rebase --autostash . up; ${OWN}`);
    });
    assert.equal(await ownLines(w), '+OWN');
  });

  it('gives git an edit that the call stashes', async () => {
    const w = await during(':', async (w) => {
      await theirEdit(w);
      w.run(`git stash -q; ${OWN}`);
    });
    assert.equal(await ownLines(w), '+OWN');
  });

  it('gives git the work that another call stashed and this one pops', async () => {
    const w = await during(MINE, async (w) => {
      await w.shell('b', 'git stash -q');
      w.run(`git stash pop; ${OWN}`);
    });
    assert.equal(await ownLines(w), '+OWN');
  });

  it('gives git a pull into a file that another call gave its name back', async () => {
    const w = await during(`${upstream()}; git mv f z`, async (w) => {
      await w.shell('b', 'git mv z f');
      w.run(`git merge -q up; ${OWN}`);
    });
    assert.equal(await ownLines(w), '+OWN');
  });

  it('lists an edit that the call destroys, and names no author for the line that comes back', async () => {
    const w = await during(':', async (w) => {
      w.save('f', w.onDisk('f').replace('five', 'MINE'));
      w.run(`git reset -q --hard; ${OWN}`);
    });
    assert.equal(await ownLines(w), '-MINE +five +OWN');
    const { lines } = w.api.blame([w.file('f')], Buffer.from(w.onDisk('f')));
    assert.deepEqual(
      w
        .onDisk('f')
        .split('\n')
        .filter((_, at) => typeof lines[at] === 'number'),
      ['OWN'],
    );
  });
});
