import assert from 'node:assert/strict';
import { mkdirSync, renameSync } from 'node:fs';
import { join, parse } from 'node:path';
import { runHook } from '../../../src/hook/run';
import { storeAt } from '../../../src/store/paths';
import { put } from '../../recorder/recording';
import { onPosix } from '../../support/skipping';
import { COMMIT, NONE, repository, Workplace } from '../workplace';

function withoutGit(files) {
  const w = new Workplace(files);
  w.hooks.env.PATH = w.hooks.home;
  return w;
}

const PLACES = {
  'committed files': repository,
  'untracked files': (files) => {
    const w = new Workplace(files);
    w.run('git init -q; git commit -q --allow-empty -m empty');
    return w;
  },
  'a repository with no commit yet': (files) => {
    const w = new Workplace(files);
    w.run('git init -q; git add -A');
    return w;
  },
  'case 3: a folder with no .git, and no git on the PATH': withoutGit,
  'a repository, with no git on the PATH': (files) => {
    const w = repository(files);
    w.hooks.env.PATH = w.hooks.home;
    return w;
  },
};

for (const [place, make] of Object.entries(PLACES)) {
  onPosix(`${place}: a shell call`, () => {
    it('case 1: a heredoc, sed, mv and rm all appear although the command fails', async () => {
      const w = make({ edited: 'caf\xe9 one\r\n', moved: 'moved\n', 'deep/gone': '\0\xff', same: 'same' });
      const command = [
        "cat > new <<'END'\nhello\nEND",
        'LC_ALL=C sed -i.bak s/one/two/ edited; rm edited.bak',
        'mv moved deep/there; rm deep/gone; touch same empty; exit 1',
      ].join('\n');
      await w.shell('a', command, { status: 1 });
      await w.expect([
        ['deep/gone', '\0\xff', NONE],
        ['deep/there', NONE, 'moved\n'],
        ['edited', 'caf\xe9 one\r\n', 'caf\xe9 two\r\n'],
        ['empty', NONE, ''],
        ['moved', 'moved\n', NONE],
        ['new', NONE, 'hello\n'],
      ]);
      const renamed = (await w.files()).files.filter(({ status }) => status === 'renamed');
      assert.partialDeepStrictEqual(renamed, [{ path: w.file('deep/there'), previousPath: w.file('moved') }]);
      assert.deepEqual([...new Set((await w.receipts('a')).map((each) => each.command))], [command]);
    });

    it('records modes and symlinks, and follows no link', async () => {
      const w = make({ run: 'x', plain: 'p', 'folder/inner': 'i', becomes: 'file' });
      put(join(w.hooks.dir, 'outside', 'inner'), 'outside');
      await w.shell(
        'a',
        `chmod +x run; ln -s nowhere link; rm plain; ln -s run plain; rm -r folder; ln -s ../outside folder
         rm becomes; mkdir becomes; printf y > becomes/child; mkfifo pipe`,
      );
      await w.shell('a', 'rm link; ln -s run link');
      const modes = (await w.receipts('a')).map((r) => [r.name, ...r.sides, r.before.mode, r.after.mode]);
      assert.deepEqual(modes, [
        ['becomes', 'file', NONE, 'file', undefined],
        ['becomes/child', NONE, 'y', undefined, 'file'],
        ['folder', NONE, '../outside', undefined, 'symlink'],
        ['folder/inner', 'i', NONE, 'file', undefined],
        ['link', NONE, 'nowhere', undefined, 'symlink'],
        ['link', 'nowhere', 'run', 'symlink', 'symlink'],
        ['plain', 'p', 'run', 'file', 'symlink'],
        ['run', 'x', 'x', 'file', 'executable'],
      ]);
    });

    it('takes odd names as they are, and sees a write that keeps size and time', async () => {
      const names = [' a b ', '*', '-n', ':(top)x', 'line\nbreak', 'tab\t"q"', 'ü'];
      const w = make(Object.fromEntries(names.map((name) => [name, 'one'])));
      await w.shell('a', 'true');
      await w.shell(
        'a',
        'for f in ./*; do touch -r "$f" ../time; printf two > "$f"; touch -r ../time "$f"; done',
      );
      await w.expect(names.map((name) => [name, 'one', 'two']));
    });

    it('leaves ignored output out, unless an edit tool names it', async () => {
      const w = make({ '.gitignore': '\xef\xbb\xbfdist/\r\n*.log\r\n!kept.log\r\n', 'dist/old': 'old' });
      await w.shell('a', 'printf x | tee dist/old dist/new a.log kept.log');
      await w.edit('a', 'dist/named', 'n');
      await w.shell('a', 'mv .gitignore ../rules');
      assert.deepEqual(
        (await w.changes()).map(([name]) => name),
        ['.gitignore', 'dist/named', 'kept.log'],
      );
    });
  });
}

onPosix('the "before" of a shell call', () => {
  const AFTERWARDS = {
    nothing: ':',
    'git add': 'git add -A',
    'a commit': COMMIT,
    'an amended commit': 'git add -A; git commit -q --amend -m again',
    'a commit and a soft reset': `${COMMIT}; git reset -q --soft HEAD~1`,
    'a commit and a hard reset to it': `${COMMIT}; git reset -q --hard`,
    'an emptied index': 'git rm -rqf --cached .',
    'a new branch': `git checkout -q -b other; ${COMMIT}`,
    'a branch without history': 'git checkout -q --orphan other',
    'a stash and its pop': 'git stash -q -u; git stash pop -q',
  };
  for (const [name, afterwards] of Object.entries(AFTERWARDS)) {
    it(`is the disk's for clean, dirty, staged and untracked files, when ${name} follows`, async () => {
      const w = repository(
        { clean: 'clean', dirty: '0', staged: '0', missing: '0', left: '0' },
        `printf dirty > dirty; printf index > staged; git add staged; printf staged > staged
         printf untracked > untracked; rm missing; printf mine > left`,
      );
      await w.shell('a', `printf new | tee clean dirty staged untracked missing; ${afterwards}`);
      await w.expect(
        ['clean', 'dirty', 'missing', 'staged', 'untracked'].map((f) => [
          f,
          f === 'missing' ? NONE : f,
          'new',
        ]),
      );
    });
  }

  it('holds what git restore and git clean throw away', async () => {
    const w = repository({ f: 'head' }, 'printf mine > f; printf note > note');
    await w.shell('a', 'git restore f; git clean -fq');
    await w.expect([
      ['f', 'mine', 'head'],
      ['note', 'note', NONE],
    ]);
  });

  it('is known for files that git was told not to look at, and tracked ones in ignored folders', async () => {
    const w = repository(
      { assumed: '0', skipped: '0', 'dist/tracked': '0', 'dist/too': '0' },
      `git update-index --assume-unchanged assumed; git update-index --skip-worktree skipped
       printf 1 | tee assumed skipped dist/output; echo dist/ > .gitignore`,
    );
    await w.shell('a', 'printf 2 | tee assumed skipped dist/too; rm dist/tracked');
    await w.expect([
      ['assumed', '1', '2'],
      ['dist/too', '0', '2'],
      ['dist/tracked', '0', NONE],
      ['skipped', '1', '2'],
    ]);
  });

  it('follows the first commit, and a git init', async () => {
    const w = new Workplace({ f: '1', same: 's' });
    await w.shell('a', 'git init -q; printf 2 > f');
    await w.shell('a', `printf 3 > f; ${COMMIT}`);
    await w.expect([
      ['f', '1', '2'],
      ['f', '2', '3'],
    ]);
  });
});

onPosix('the folders that a call is watched in', () => {
  it('are the whole checkout, wherever in it the call runs', async () => {
    const w = repository({ 'sub/f': '1', top: '1' });
    await w.shell('a', 'printf 2 > ../top', { cwd: w.file('sub') });
    await w.expect([['top', '1', '2']]);
  });

  it('include a project that a repository around it ignores', async () => {
    const w = repository({ '.gitignore': 'scratch/', 'scratch/app/f': '1' });
    w.hooks.env.CLAUDE_PROJECT_DIR = w.file('scratch/app');
    await w.shell('a', 'printf 2 > f', { cwd: w.file('scratch/app') });
    await w.expect([['scratch/app/f', '1', '2']]);
  });

  it('are never a home folder or the root, which gives an unknown change', async () => {
    const w = new Workplace();
    const { home, env } = w.hooks;
    for (const cwd of [home, parse(home).root]) {
      env.CLAUDE_PROJECT_DIR = cwd;
      await w.shell('a', 'printf x >> "$HOME/f"', { cwd });
    }
    const reasons = await w.unknown();
    assert.deepEqual([await w.changes(), reasons.length], [[], 2]);
    for (const reason of reasons) assert.match(reason, /home folder or above one/);
  });

  it('do not grow to the home folder where that is a repository', async () => {
    const w = new Workplace();
    const cwd = join(w.hooks.home, 'app');
    w.run('git init -q "$HOME"; mkdir "$HOME/app"');
    w.hooks.env.CLAUDE_PROJECT_DIR = cwd;
    await w.shell('a', 'printf x | tee f ../beside', { cwd });
    await w.expect([['../home/app/f', NONE, 'x']]);
  });

  it('leave out a store that lies inside the project', async () => {
    const w = repository({ f: '1' });
    const store = storeAt(w.file('store'));
    put(store.settings, '{"hookBudgetMs": 20000}');
    const call = { session_id: 'a', tool_name: 'Bash', tool_use_id: 'c', tool_input: {} };
    for (const event of ['PreToolUse', 'PostToolUse']) {
      const readPayload = async () => Buffer.from(JSON.stringify(w.hooks.payload(event, call)));
      await runHook({ store, args: ['claude-code'], env: w.hooks.env, now: () => new Date(), readPayload });
      w.run('printf 2 > f');
    }
    assert.equal(w.run('find store -name "pack-*"'), '');
    mkdirSync(w.store.inbox, { recursive: true });
    renameSync(store.inbox, w.store.inbox);
    await w.expect([['f', '1', '2']]);
  });

  (process.platform === 'linux' ? it : it.skip)(
    'give an unknown change for a name that is not UTF-8',
    async () => {
      const w = repository();
      await w.shell('a', `printf x | tee f "$(printf 'caf\\351')"`);
      assert.deepEqual(await w.changes(), [['f', NONE, 'x']]);
      assert.match((await w.unknown()).join(), /name is not valid UTF-8/);
    },
  );
});
