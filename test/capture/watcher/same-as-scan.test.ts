import assert from 'node:assert/strict';
import { relative } from 'node:path';
import * as fc from 'fast-check';
import { watchFolders } from '../../../src/capture/folders/begin';
import { compareFolders } from '../../../src/capture/folders/end';
import { bytesIn } from '../../../src/model/file-state';
import { search } from '../../support/properties';
import { onLinux, Watched } from './watched';

const FOLDERS = ['a', 'a/b', 'c', 'build', 'vendor', 'new', 'new/deep'];
const folder = fc.constantFrom(...FOLDERS);
const file = fc
  .tuple(fc.constantFrom('.', '.', 'a', 'a', ...FOLDERS), fc.constantFrom('x', 'y', 'z.log', 'é *', 'b'))
  .map(([parent, name]) => `'${parent}/${name}'`);

const START = `git init -q --template=; git symbolic-ref HEAD refs/heads/main; mkdir -p a/b c build vendor .git/info
  for each in . a a/b c vendor; do echo one > $each/x; echo one > $each/y; done; echo one > build/x
  printf 'build/\\nvendor/\\n*.log\\n' > .gitignore; git add -A; git add -f vendor/x; git commit -qm start; git branch other`;

const onFiles = fc
  .tuple(file, file)
  .chain(([one, other]) =>
    fc.constantFrom(
      `echo more >> ${one}`,
      `echo more >> ${one}; echo more >> ${other}`,
      `echo one > ${one}`,
      `echo two > ${one}`,
      `: > ${one}`,
      `rm ${one}`,
      `mv ${one} ${other}`,
      `sed -i s/one/three/ ${one}`,
      `touch ${one}`,
      `chmod +x ${one}`,
      `ln -sfn x ${one}`,
      'git log -1',
    ),
  );
const onFolders = fc
  .tuple(folder, folder, file)
  .chain(([one, other, name]) =>
    fc.constantFrom(
      `mkdir -p ${one}`,
      `mkdir -p ${one}; echo new > ${one}/x`,
      `rm -rf ${one}`,
      `rm -rf ${one}; mkdir ${one}`,
      `rm -rf ${one}; echo file > ${one}`,
      `mv ${one} ${other}`,
      `mv ${one} away; ln -s away ${one}`,
      `git init -q --template= ${one}`,
      `rm -rf ${one}/.git`,
      `echo /${one}/ >> .gitignore`,
      `echo x > ${one}/.gitignore`,
      ': > .gitignore',
      `echo y >> .git/info/exclude`,
      `echo '* text eol=crlf' > .gitattributes`,
      `ln ${name} ${one}/linked`,
    ),
  );
const withGit = file.chain((name) =>
  fc.constantFrom(
    `git add -f ${name}`,
    `git add -N ${name}`,
    `git rm -q --cached ${name}`,
    `git update-index --assume-unchanged ${name}`,
    'git add -A; git commit -qm next',
    'git reset -q --soft HEAD~',
    'git reset -q --hard',
    'git stash -q',
    'git stash pop -q',
    'git checkout -q other || git checkout -q main',
    'git merge -q main',
    'git pack-refs --all',
    'git config core.filemode false',
    'git clean -qfd',
  ),
);
const steps = fc.noShrink(
  fc.array(
    fc.oneof(
      { arbitrary: onFiles, weight: 7 },
      { arbitrary: onFolders, weight: 2 },
      { arbitrary: withGit, weight: 1 },
    ),
    { minLength: 30, maxLength: 30 },
  ),
);

onLinux('a watcher and a full scan', function () {
  this.timeout(Math.max(this.timeout(), 180_000));

  /** Each run gets a repository of its own at the same path, so the watcher meets a replaced root too. */
  async function forRandomSteps(
    w: Watched,
    seed: number,
    numRuns: number,
    play: (command: string, at: number) => void,
  ) {
    const property = fc.asyncProperty(steps, async (commands) => {
      w.run(`rm -rf project; mkdir project; cd project; ${START}`, w.box.dir);
      commands.forEach((command, at) => play(`(${command}) || :`, at));
    });
    await fc.assert(property, search({ seed, numRuns }));
  }

  it('list the same files after random work on files, folders and git', async () => {
    const w = new Watched();
    const lines = [w.watcher, w.newLine()];
    const counts = { steps: 0, unscanned: 0, updated: 0 };
    await forRandomSteps(w, 17, 8, (command, at) => {
      w.run(command);
      const commands = w.check(`after step ${at}, ${command}`, lines[at % 2]);
      counts.steps += 1;
      if (commands.includes('scan')) {
        if (at % 3 > 0) w.warm();
        return;
      }
      counts.unscanned += 1;
      if (commands.length > 0) counts.updated += 1;
    });
    assert.ok(
      counts.unscanned > counts.steps / 2 && counts.updated > counts.steps / 5,
      JSON.stringify(counts),
    );
  });

  it('find the same changes in a call, with the same bytes before and after', async () => {
    const w = new Watched();
    const counts = { steps: 0, changes: 0, scans: 0 };
    const watcher = {
      ...w.watcher,
      tell(root, finding) {
        if (root === w.root && finding.kind === 'scan') counts.scans += 1;
        w.watcher.tell(root, finding);
      },
    };
    const shown = (state) => bytesIn(state)?.toString() ?? state.reason ?? state.kind;
    await forRandomSteps(w, 18, 2, (command) => {
      const since = Date.now();
      const calls = [{ ...w.rules, watcher }, w.rules].map((rules) => ({
        rules,
        watch: watchFolders([w.root], { places: [], newWorktrees: [], squashed: [] }, rules),
      }));
      w.run(command);
      const [watched, scanned] = calls.map(({ rules, watch }) => {
        const { changes, gaps } = compareFolders(watch, since, rules);
        const lines = changes.map(({ path, before, after, gitOperation }) =>
          JSON.stringify([relative(w.root, path), shown(before), shown(after), gitOperation]),
        );
        return { lines, gaps };
      });
      assert.deepEqual(watched, scanned, command);
      counts.steps += 1;
      counts.changes += scanned.lines.length;
    });
    // Without a watcher, each step takes two scans.
    assert.ok(counts.scans > 0 && counts.scans < counts.steps, JSON.stringify(counts));
    assert.ok(counts.changes > counts.steps / 4, JSON.stringify(counts));
  });
});
