/** Commands that run git, each with the lines that are the call's own. */
import { above, commit, MINE, OWN, remove, replace, upstream } from './lines';

const COMMITTED = `${MINE}; ${commit('mine')}`;
/** Its index has to be older than the call. */
const SIDE = 'git worktree add -q ../side; sleep 0.05';
const CLASH = `${upstream(replace('two', 'THEIRS'))}; ${replace('two', 'MINE')}; ${commit('mine')}`;
const RENAMED_TWICE = `${upstream(`git mv f y; ${above('two', 'THEIRS', 'y')}`)}; git mv f z; ${above('five', 'MINE', 'z')}; ${commit('moved')}`;
const ADDS_FILE = upstream('printf "%s\\n" red green blue white black > y');

/** Each row: what the person prepared, the agent's command, and its own changes as `-line` and `+line`. */
export const CASES = {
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
export const CASES_WITH_REFLOG = {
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
