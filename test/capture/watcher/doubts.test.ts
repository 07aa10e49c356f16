import assert from 'node:assert/strict';
import { appendFileSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { obstacleOnDisk } from '../../../src/capture/watcher/disks';
import type { Finding } from '../../../src/capture/watcher/messages';
import { readWatchedCheckouts } from '../../../src/store/resident/watched-checkouts';
import { cached, NEW_GIT_VERSION } from '../../../scripts/lib/programs.mjs';
import { itIf } from '../../support/skipping';
import { COMMIT, INIT } from '../workplace';
import { onLinux, Watched } from './watched';

const newGit = cached(`git-${NEW_GIT_VERSION}`);

const FILES = `mkdir -p src/deep node_modules/p; echo node_modules/ > .gitignore; echo 1 | tee a src/b src/deep/c`;
/** Git does not trust the size of a file that is as new as its index. */
const AGED = 'touch -d yesterday a src/b src/deep/c';

function watched(setUp = ':') {
  const w = new Watched();
  w.run(`${FILES}; ${AGED}; ${INIT}; mkdir .git/info; ${setUp}`);
  w.warm();
  return w;
}

/** After each command the watcher has to agree with a scan, and to come back into use. */
function follow(w: Watched, ...commands: string[]) {
  for (const command of commands) {
    w.run(command);
    w.check(command);
    w.warm();
  }
}

onLinux('the watcher', () => {
  it('runs no git when nothing that git minds has changed, and no scan for a few files', () => {
    const w = watched('echo 1 > notes');
    const commandsAfter = (command: string) => (w.run(command), w.check(command));
    assert.deepEqual(w.state(), { root: w.root, state: 'watching', folders: 3 });
    assert.deepEqual(commandsAfter('echo 2 >> notes; mkdir node_modules/q; echo 1 > node_modules/p/x'), []);
    assert.deepEqual(commandsAfter('echo 22 >> a; rm src/b'), []);
    assert.deepEqual(commandsAfter('echo 1 | tee a src/b'), ['status']);
    assert.deepEqual(commandsAfter('echo 2 >> a; sed -i s/1/11/ src/b; rm src/deep/c'), ['ls-files']);
    assert.deepEqual(commandsAfter('echo 1 > a; echo 1 > src/new'), ['ls-files', 'status']);
    assert.deepEqual(commandsAfter(':'), []);
    assert.ok(commandsAfter('seq 150 | xargs touch').includes('scan'));
    assert.deepEqual(readdirSync(w.box.store.resident), ['watching.json']);
  });

  it('follows folders that are made, moved, replaced, ignored and no longer ignored', () => {
    const w = watched();
    follow(w, 'mkdir -p n/e/w', 'touch n/e/w/f', 'mv n m', 'touch m/e/g', 'rm -r m; mkdir m', 'touch m/h');
    follow(w, 'mv src ..; cp -r ../src .', 'echo 2 > src/deep/c', ': > .gitignore', 'touch node_modules/p/i');
    follow(w, 'echo m/ > .gitignore', 'touch m/j', 'git add -f m/j; git commit -qm j', 'echo 2 > m/j');
    follow(w, 'touch project', 'rm project');
  });

  it("follows the user's and the repository's settings, also in files that did not exist", () => {
    const w = watched('touch u1 u2 u3 u4 u5; git config include.path ../../more');
    follow(
      w,
      'echo u1 > .git/info/exclude',
      'mkdir -p ~/.config/git; echo u2 > "${XDG_CONFIG_HOME:-$HOME/.config}/git/ignore"',
      'git config -f ../more core.excludesFile "~/mine"',
      'echo u3 > ~/mine',
      'chmod +x a',
      'git config core.filemode false',
    );
    w.rules.env = { ...w.box.env, GIT_CONFIG_PARAMETERS: "'core.filemode=true'" };
    w.check();
    w.warm();
    w.run('echo u4 >> ~/mine');
    w.warm();
    w.rules.isSecret = (path) => path.endsWith('u4');
    assert.deepEqual(w.check(), []);
  });

  it('follows HEAD in a linked worktree, through loose, packed and symbolic refs', () => {
    const w = watched(`echo 2 > a; ${COMMIT}; git worktree add -q -b side ../linked`);
    w.root = join(w.box.dir, 'linked');
    follow(w, ':', 'git update-ref refs/heads/side main~', 'git pack-refs --all', 'echo 3 >> src/b');
    follow(w, 'git update-ref refs/heads/side main; git pack-refs --all');
    follow(w, 'git symbolic-ref refs/heads/alias refs/heads/side; git symbolic-ref HEAD refs/heads/alias');
    follow(w, 'git update-ref refs/heads/side main~');
  });

  itIf(newGit !== undefined)('follows HEAD in a reftable, also in a linked worktree', () => {
    const w = new Watched();
    w.box.env.PATH = join(newGit, 'bin') + delimiter + w.box.env.PATH;
    w.run(`${FILES}; git init -q --ref-format=reftable -b main; ${COMMIT}; echo 2 > a; ${COMMIT}`);
    w.run('git worktree add -q -b side ../linked');
    for (const root of [w.root, join(w.box.dir, 'linked')]) {
      w.root = root;
      follow(w, ':', 'echo 3 >> src/b', 'git update-ref HEAD HEAD~', 'git pack-refs --all');
      follow(w, 'git branch -f other HEAD@{1}; git symbolic-ref HEAD refs/heads/other');
      follow(w, 'git update-ref refs/heads/other other~', 'git checkout -q --detach');
    }
  });

  it("follows a submodule's own files and HEAD", () => {
    const w = watched('git -c protocol.file.allow=always submodule -q add "$PWD" sub');
    w.root = join(w.root, 'sub');
    follow(w, ':', 'echo 2 >> a', COMMIT, 'git update-ref HEAD HEAD~', 'touch src/new');
    assert.equal(w.state().state, 'watching');
  });

  it('leaves nested repositories and submodules alone, until they are none', () => {
    const w = watched(
      `for each in sub nested; do mkdir -p $each/in; (cd $each; touch in/f; ${INIT}); done; touch .gitmodules; git add sub`,
    );
    assert.deepEqual(w.state(), { root: w.root, state: 'watching', folders: 3 });
    follow(w, 'rm -rf nested/.git', 'touch nested/in/g', 'mkdir nested/.git', 'git init -q nested');
    follow(w, 'git rm -qf --cached sub', 'rm -rf sub/.git', 'touch sub/in/g');
  });

  it('follows files that git is told not to look at', () => {
    const w = watched('git update-index --assume-unchanged a; git sparse-checkout set --no-cone /a /src/b');
    follow(w, 'echo 22 > a', 'rm a', 'mkdir -p src/deep', 'echo 22 > src/deep/c', 'rm src/deep/c');
  });

  it('starts anew when another folder takes the place of the root, or of a folder above it', () => {
    const w = watched();
    follow(w, 'cd ..; mv project old; cp -a old project', 'echo 2 > src/b');
    w.run('mkdir ../above; cp -a . ../above/project');
    w.root = join(w.box.dir, 'above', 'project');
    follow(w, ':', 'cd ../..; mv above gone; cp -a gone above', 'echo 3 > src/deep/c');
  });

  it('sees a write through a hard link inside, and after two minutes one from outside', () => {
    const w = watched('ln a src/link; ln src/b ../outside');
    follow(w, 'echo 2 >> src/link');
    const ageing = {
      ...w.watcher,
      ask(root, timeLeft) {
        const answer = w.watcher.ask(root, timeLeft);
        answer.known.scan.takenAt -= 120_000;
        return answer;
      },
    };
    w.run('echo 2 >> ../outside');
    assert.ok(w.check('', ageing).includes('scan'));
  });

  it('scans for a name that is not UTF-8, and says so for a folder', () => {
    const w = watched();
    follow(w, `touch "$(printf 'f\\377')"`, `rm "$(printf 'f\\377')"`);
    w.run(`mkdir "$(printf 'd\\377')"`);
    w.check();
    assert.deepEqual(w.state(), {
      root: w.root,
      state: 'scanning',
      reason: "a folder's name is not valid UTF-8",
    });
    w.run(`touch "$(printf 'd\\377')/f"`);
    assert.deepEqual(w.check(), ['scan']);
    w.run('rm -r d*');
  });

  it('gives up, without trying at each call, where git ignores case', () => {
    const w = watched();
    w.run('git config core.ignorecase true');
    w.check();
    assert.deepEqual(w.state(), {
      root: w.root,
      state: 'scanning',
      reason: 'git is set to ignore case in it',
    });
    assert.deepEqual(w.check(), ['scan']);
  });

  it("scans after an overflow of the queue, even one that another checkout's events brought about", function () {
    const length = Number(readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8'));
    if (length > 100_000) this.skip();
    const w = watched('cp -a . ../other');
    const [quiet, busy] = [w.root, join(w.box.dir, 'other')];
    w.root = busy;
    w.warm();
    w.root = quiet;
    w.whilePaused(() => {
      // The kernel merges an event with an equal one just before it.
      for (let count = 0; count <= length; count++)
        appendFileSync(join(busy, count % 2 ? 'a' : 'src/b'), '.');
      w.run('echo 2 > a; mkdir unseen');
    });
    assert.ok(w.check().includes('scan'));
    follow(w, ':', 'touch unseen/f');
  });

  it('scans when no answer comes, and does not take the late answer for the next', () => {
    const w = watched();
    const hasty = w.newLine(20);
    w.whilePaused(() => assert.deepEqual(w.check('', hasty), ['scan']));
    w.warm();
    w.run('echo 2 >> a');
    w.check('', hasty);
  });

  it('scans when it cannot write its barrier, and leaves a removed store removed', () => {
    const w = watched();
    rmSync(w.box.store.root, { recursive: true });
    w.run('echo 2 >> a');
    assert.deepEqual(w.check(), ['scan']);
    assert.throws(() => readdirSync(w.box.store.root), /ENOENT/);
  });

  it('stays right when the findings of overlapping calls come late and in any order', () => {
    const w = watched();
    const late: Finding[] = [];
    const slow = { ...w.watcher, tell: (_, finding: Finding) => void late.push(finding) };
    for (const command of [
      'echo 2 >> a',
      'echo 1 > a',
      'mkdir n',
      'touch n/f',
      'echo n/ >> .gitignore',
      'rm src/b',
    ]) {
      w.run(command);
      w.check(command, slow);
    }
    for (const finding of [...late, ...late.toReversed()]) {
      w.watcher.tell(w.root, finding);
      w.check('', slow);
    }
    follow(w, ':', 'git checkout -q .');
    for (const finding of late) w.watcher.tell(w.root, finding);
    follow(w, 'touch n/g');
  });

  it('trusts no kind of disk that it does not know to be local', () => {
    assert.match(obstacleOnDisk('/proc'), /may change unseen/);
  });

  it('watches at most 32 checkouts', () => {
    const w = new Watched();
    const answers = Array.from({ length: 33 }, (_, at) => w.watcher.ask(join(w.root, `${at}`), Infinity));
    assert.deepEqual(
      [answers.indexOf(undefined), readWatchedCheckouts(w.box.store, process.pid).length],
      [32, 32],
    );
    assert.deepEqual(readWatchedCheckouts(w.box.store, process.pid + 1), []);
  });
});
