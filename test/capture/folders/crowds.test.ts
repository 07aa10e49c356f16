import assert from 'node:assert/strict';
import { mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { watchFolders } from '../../../src/capture/folders/begin';
import { chooseCrowds } from '../../../src/capture/folders/crowds/choose';
import { compareFolders } from '../../../src/capture/folders/end';
import { readingRules } from '../../../src/capture/folders/reading-rules';
import { onPosix } from '../../support/skipping';
import { COMMIT, NONE, repository, Workplace } from '../workplace';

const numbered = (prefix, count) => Array.from({ length: count }, (_, n) => `${prefix}${n}`);
const spread = (folder, folders, each) =>
  numbered(folder, folders).flatMap((part) => numbered(`${part}/`, each));

/** A stat proves nothing about a file that was written within the last tick of the disk's clock. */
const pastOneTick = () => setTimeout(40);

describe('choosing what to leave out', () => {
  const cases: [string, string[], string[], string[]][] = [
    ['nothing at the limit', numbered('build/', 100), [], []],
    ['a folder, not some of its parts', [...spread('build/p', 5, 25), 'new', 'docs/new'], [], ['build/']],
    [
      'the part that is the crowd',
      [...numbered('app/out/', 125), ...numbered('app/src/', 30)],
      [],
      ['app/out/'],
    ],
    [
      'the fullest folders only',
      [...numbered('a/', 90), ...numbered('b/', 95), ...numbered('c/', 80)],
      [],
      ['b/', 'a/'],
    ],
    [
      'no folder with tracked files',
      [...numbered('p/a/out/', 70), ...numbered('p/b/out/', 60)],
      ['p/a/f'],
      ['p/a/out/'],
    ],
    ['loose files without the folders beside them', [...numbered('', 125), 'src/new'], [], ['*']],
    [
      'the folder over which they are strewn',
      spread('src/p', 60, 2),
      numbered('src/p', 60).map((part) => `${part}/f`),
      ['src/'],
    ],
  ];
  for (const [title, untracked, tracked, crowds] of cases)
    it(title, () => assert.deepEqual(chooseCrowds(untracked, tracked, 100), crowds));
});

const fill = (folder, count) =>
  `mkdir -p ${folder}; for n in $(seq ${count}); do echo $n > ${folder}/$n; done`;

/** One call in which at most 20 untracked files are compared. Gives its changes, and the places that its gaps name. */
async function call(w, command) {
  const isSecret = (path) => path.endsWith('.env');
  const rules = {
    ...readingRules(w.store, 1000),
    home: w.hooks.home,
    env: w.hooks.env,
    mostFiles: 20,
    isSecret,
    withhold: (path) => (isSecret(path) ? ('excluded' as const) : undefined),
  };
  await pastOneTick();
  const since = Date.now();
  const watch = watchFolders([w.project], { places: [], newWorktrees: [], squashed: [] }, rules);
  w.run(command);
  const { changes, gaps } = compareFolders(watch, since, rules);
  const shown = (side) =>
    side.kind === 'bytes' ? String(side.bytes).trim() : `<${side.reason ?? side.kind}>`;
  return [
    ...changes
      .map(({ path, before, after }) => `${relative(w.project, path)}: ${shown(before)} ${shown(after)}`)
      .sort(),
    ...gaps.map((gap) =>
      gap.replaceAll(w.project, '.').replace(/^There are too many .* compare (.*) \(.*/, '$1'),
    ),
  ];
}

for (const [kind, make] of Object.entries({
  'a checkout': repository,
  'a folder without git': (files) => new Workplace(files),
})) {
  onPosix(`a crowded folder in ${kind}`, () => {
    const crowded = (count = 25) => {
      const w = make({ 'src/a': '1' });
      w.run(`echo old > notes; ${fill('build', count)}`);
      return w;
    };
    const EDIT = 'echo 2 > src/a; echo new > src/b; rm notes';
    const EDITED = [`notes: old ${NONE}`, 'src/a: 1 2', `src/b: ${NONE} new`];

    it('hides nothing, and is not mentioned, while calls leave it alone', async () => {
      const w = crowded();
      assert.deepEqual(await call(w, EDIT), EDITED);
      assert.deepEqual(await call(w, 'cat build/1'), []);
    });

    it('is named when a call creates it', async () => {
      assert.deepEqual(await call(crowded(0), `${fill('build', 25)}; ${EDIT}`), [...EDITED, 'in ./build']);
    });

    for (const command of [
      'rm -r build',
      'rm build/1*',
      'echo 9 > build/1',
      'cp -p build/1 t; echo 9 > build/1; touch -r t build/1; rm t',
      'echo 9 > build/new',
      'mv build/1 build/one',
      'echo build > .git/info/exclude || rm -r build',
      'git init -q build',
    ]) {
      it(`is named, and none of its files is listed, after: ${command}`, async () => {
        const w = crowded();
        if (make === repository) w.run('mkdir .git/info');
        assert.deepEqual(await call(w, `${EDIT}; ${command}`), [...EDITED, 'in ./build']);
      });
    }

    it('is named at both ends of a move', async () => {
      assert.deepEqual(await call(crowded(), 'mv build out'), ['in ./build and in ./out']);
    });

    it('is compared again once it is small', async () => {
      const w = crowded();
      w.run('rm build/1*');
      assert.deepEqual(await call(w, 'echo x > build/2'), ['build/2: 2 x']);
    });

    it('still shows what became of the files that it had before it grew', async () => {
      const command = `${fill('build/more', 25)}; rm build/1`;
      assert.deepEqual(await call(crowded(2), command), [`build/1: 1 ${NONE}`, 'in ./build/more']);
    });

    it('is named by every call if it is too large to be stamped', async () => {
      assert.deepEqual(await call(crowded(61), EDIT), [...EDITED, 'in ./build']);
    });

    it('does not let a copy of a secret in it through', async () => {
      const w = crowded();
      w.run('echo swordfish > build/.env');
      assert.deepEqual(await call(w, 'cat build/.env > copy'), [`copy: ${NONE} <excluded>`]);
    });

    it('stays left out when a repository is made around it', async () => {
      const w = crowded(0);
      w.run(`echo 1 > src/b; ${fill('src/out', 25)}`);
      const found = await call(w, 'rm src/out/1*; git init -q src');
      assert.deepEqual(
        [found.slice(0, -1).filter((line) => line.includes(':')), found.at(-1)],
        [[], 'in ./src/out'],
      );
    });
  });
}

onPosix('a walk', () => {
  it('gives up on a folder of many crowds, and goes on beside it', async () => {
    const w = new Workplace({ a: '1', 'about/a': '1', 'src/a': '1' });
    w.run(
      numbered('build/', 9)
        .map((folder) => fill(folder, 25))
        .join(';'),
    );
    const found = await call(w, 'echo 2 | tee a about/a src/a; rm build/*/1');
    assert.deepEqual(found, ['a: 1 2', 'about/a: 1 2', 'src/a: 1 2', 'in ./build']);
  });
});

onPosix('a crowded folder and git', () => {
  it('has its tracked files compared', async () => {
    const w = repository(
      { 'build/clean': '1', 'build/dirty': '1' },
      `echo 2 > build/dirty; ${fill('build', 25)}`,
    );
    assert.deepEqual(await call(w, 'echo 3 | tee build/clean build/dirty'), [
      'build/clean: 1 3',
      'build/dirty: 2 3',
    ]);
  });

  it('is not shown as created by the call that commits it', async () => {
    const w = repository({}, fill('build', 25));
    assert.deepEqual(await call(w, COMMIT), []);
    assert.deepEqual(await call(w, 'rm build/1'), [`build/1: 1 ${NONE}`]);
  });

  it('is never made of tracked files', async () => {
    const w = repository({}, `${fill('src', 25)}; ${COMMIT}`);
    for (const command of ['for f in src/*; do echo x >> $f; done', 'git rm -qrf src']) {
      const found = await call(w, command);
      assert.deepEqual([found.length, found.filter((line) => !line.startsWith('src/'))], [25, []]);
    }
  });

  it('of 25,000 files hides no change, is not copied, and is named with the remedy', async function () {
    this.timeout(120_000);
    const w = repository({ source: '1' });
    for (const folder of numbered('build/', 25)) {
      mkdirSync(w.file(folder), { recursive: true });
      for (const name of numbered(`${folder}/`, 1000)) writeFileSync(w.file(name), '');
    }
    await pastOneTick();
    await w.shell('a', 'printf 2 > source');
    await w.expect([['source', '1', '2']]);
    assert.equal((await w.receipts('a'))[0].command, 'printf 2 > source');
    const stored = readdirSync(w.store.snapshots, { recursive: true, encoding: 'utf8' });
    assert.ok(stored.every((name) => statSync(join(w.store.snapshots, name)).size < 10_000));

    await w.shell('b', 'rm -r build; printf 3 > source');
    assert.deepEqual(await w.changes('b'), [['source', '2', '3']]);
    assert.deepEqual(await w.unknown('b'), [
      `There are too many untracked files to compare in ${w.file('build')} (ignore them in git by adding them to .gitignore), so changes there may be missing.`,
    ]);
  });
});
