import assert from 'node:assert/strict';
import { relative } from 'node:path';
import { put } from '../recorder/recording';
import { ignoreCaseIn } from '../support/caseless-disk';
import { cliJson, runCli } from '../support/cli';
import { onPosix } from '../support/skipping';
import { COMMIT, INIT, Workplace } from './workplace';

const FILES = { 'Button.tsx': 'one\ntwo\nthree\n', 'Parts/Empty.ts': '', 'Parts/deep/Icon.ts': 'icon\n' };
const SET_UPS = { tracked: INIT, untracked: 'git init -q --template=', 'without git': ':' };

function project(test, setUp) {
  const w = new Workplace();
  ignoreCaseIn(w.project, test);
  for (const [name, text] of Object.entries(FILES)) put(w.file(name), text);
  w.run(setUp);
  return w;
}

/** Each row of Files Changed, as in `old > new +1 -0` or `name +1 -0`. */
async function rows(w, session = 'a') {
  const { files, unknown } = await w.files(session);
  assert.deepEqual(unknown, []);
  return files.map(({ path, previousPath, added, removed }) => {
    const names = [previousPath, path].filter(Boolean).map((each) => relative(w.project, each));
    return `${names.join(' > ')} +${added} -${removed}`;
  });
}

/** For a second, Linux's exFAT driver hides a write from the file's other spellings. */
const SETTLE = 'sleep 1.1';

const FOLDER_ROWS = [
  'Parts/Empty.ts > parts/Empty.ts +0 -0',
  'Parts/deep/Icon.ts > parts/deep/Icon.ts +0 -0',
];

onPosix('a disk that ignores case', () => {
  const check = (title, setUp, command, expected) =>
    it(title, async function () {
      const w = project(this, setUp);
      await w.shell('a', command);
      assert.deepEqual(await rows(w), expected);
    });

  for (const [kind, setUp] of Object.entries(SET_UPS)) {
    describe(kind, () => {
      const rename = 'mv Button.tsx t; mv t button.tsx';
      check('a rename', setUp, rename, ['Button.tsx > button.tsx +0 -0']);
      check('a rename and an edit', setUp, `${rename}; echo 4 >> button.tsx`, [
        'Button.tsx > button.tsx +1 -0',
      ]);
      check('a rename and a rewrite', setUp, `${rename}; echo 4 > button.tsx`, [
        'Button.tsx > button.tsx +1 -3',
      ]);
      check('a renamed folder', setUp, 'mv Parts t; mv t parts', FOLDER_ROWS);
      check('an edit after an earlier rename', `${setUp}; ${rename}`, `echo 4 >> Button.tsx; ${SETTLE}`, [
        'button.tsx +1 -0',
      ]);
      check('a rename back', `${setUp}; ${rename}`, 'mv button.tsx t; mv t Button.tsx', [
        'button.tsx > Button.tsx +0 -0',
      ]);

      it('makes one row of edits under several spellings', async function () {
        const w = project(this, setUp);
        const files = ['PARTS/DEEP/icon.TS', 'parts/New.ts'];
        const edits = [];
        for (const name of files) edits.push(await w.begin('a', 'Write', { file_path: w.file(name) }));
        w.run(`echo 1 | tee -a ${files.join(' ')}; ${SETTLE}`);
        for (const { end } of edits) await end();
        await w.shell('a', `echo 2 | tee -a new.TS Deep/ICON.ts; ${SETTLE}`, { cwd: w.file('parts') });
        assert.deepEqual(await rows(w), ['Parts/New.ts +2 -0', 'Parts/deep/Icon.ts +2 -0']);
      });
    });
  }

  const gitMove = 'git mv Button.tsx button.tsx';
  check('git mv', INIT, gitMove, ['Button.tsx > button.tsx +0 -0']);
  check('git mv and a commit', INIT, `${gitMove}; ${COMMIT}`, ['Button.tsx > button.tsx +0 -0']);
  check(
    'git mv of a folder in capitals',
    `mv Parts t; mv t PARTS; ${SETTLE}; ${INIT}`,
    'git mv PARTS t; git mv t parts',
    FOLDER_ROWS.map((row) => row.replace('Parts', 'PARTS')),
  );
  check('git mv of a folder', INIT, 'git mv Parts t; git mv t parts', FOLDER_ROWS);
  check('git mv where git converts line endings', `echo '* text=auto' > .gitattributes; ${INIT}`, gitMove, [
    'Button.tsx > button.tsx +0 -0',
  ]);
  check(
    'a file added to a folder that git knows in another case',
    `${INIT}; mv Parts t; mv t parts`,
    `echo 1 > parts/n; ${COMMIT}`,
    ['parts/n +1 -0'],
  );
  check(
    'ignore rules still ignore case',
    `echo build/ > .gitignore; ${INIT}`,
    'mkdir Build; echo 1 > Build/out',
    [],
  );

  it('takes a path argument in any spelling, and blames through the rename', async function () {
    const w = project(this, INIT);
    await w.edit('a', 'Button.tsx', `${FILES['Button.tsx']}four\n`);
    await w.shell('b', gitMove);
    const box = { ...w.hooks, env: w.hooks.childEnv };
    const { path, lines } = cliJson(box, ['blame', 'BUTTON.TSX']);
    assert.deepEqual(
      [path, lines.map(({ tool }) => tool)],
      [w.file('button.tsx'), [null, null, null, 'Write']],
    );
    assert.match(
      runCli(box, ['diff', 'b', 'BUTTON.TSX']).stdout,
      /rename from Button.tsx\nrename to button.tsx/,
    );
  });
});

onPosix('two names that differ only in case', () => {
  it('are two files on a disk that tells them apart', async function () {
    const w = new Workplace({ readme: '1\n', README: '2\n' });
    if (w.onDisk('readme') !== '1\n') this.skip();
    await w.shell('a', 'echo 3 >> readme');
    await w.edit('a', 'README', '4\n');
    assert.deepEqual(await rows(w), ['README +1 -1', 'readme +1 -0']);
  });
});
