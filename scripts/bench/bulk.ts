// The installed hook against its time budget, when a command changes thousands of files or a folder is crowded.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { UPKEEP_BUNDLE } from '../../src/store/resident/upkeep-status';
import { DEFAULT_SETTINGS, updateSettings } from '../../src/store/settings';
import { captureOf, ofType, recording } from '../../test/recorder/recording';
import { built } from '../../test/support/repository';
import { hookOf } from './recorder';
import { type Figure, ms, progress } from './report';
import { writeSourceTree } from './source-files';
import { fastestNode, run } from './timing';

const FILES = 10_000;
const CROWD = 25_000;

const FORMAT = `find src -type f | xargs perl -pi -e 's/^\\/\\/ module/\\/\\/ Module/'`;

/** What each call is, its command, and how many changes it makes. Each begins where the one before ended. */
const CALLS: [string, string, number][] = [
  ['Formatter over 10,000 files', FORMAT, FILES],
  ['The next call, while they are dirty', 'echo 1 >> notes', 1],
  ['Moving them', 'mv src lib', 2 * FILES],
  ['rm -rf of them, untracked', 'rm -rf lib', FILES],
];

export async function benchBulk() {
  progress(`making a repository of ${FILES} files`);
  const box = recording();
  const inProject = { cwd: box.project, env: box.env };
  const shell = (command) => run('/bin/sh', ['-ec', command], inProject);
  writeSourceTree(join(box.project, 'src'), FILES);
  shell('echo > notes; git init -q; git add -A; git -c gc.auto=0 commit -qm Start; git repack -adq');
  run(fastestNode(box).node, [built('cli.js'), 'connect', 'claude-code'], inProject);
  // The changes are counted in the inbox, which a recorder on a recent Node would drain.
  rmSync(join(box.store.bin, UPKEEP_BUNDLE));

  const hook = hookOf(box);
  const figures: Figure[] = [];
  const call = (what, command, expected) => {
    progress(what);
    const fields = { tool_name: 'Bash', tool_use_id: `b${figures.length}`, tool_input: { command } };
    const before = hook('PreToolUse', fields);
    shell(command);
    const time = Math.max(before, hook('PostToolUse', fields));
    // A hook that gave up would be fast too.
    const events = box.take();
    const changes = ofType(events, 'file.changed').map((event) => captureOf(event).change);
    const whole = changes.filter(
      ({ before, after }) => before.kind !== 'unknown' && after.kind !== 'unknown',
    ).length;
    const gaps = ofType(events, 'tool.after').filter((event) => captureOf(event).call.gap).length;
    figures.push(
      {
        what,
        ratio: time / DEFAULT_SETTINGS.hookBudgetMs,
        atMost: 1,
        from: `${ms(time)} in the slower hook`,
      },
      {
        what: '… share recorded with contents',
        ratio: whole / (expected + gaps),
        atLeast: 1,
        from: `${whole} of ${expected} changes, ${changes.length} listed, ${gaps} unknown`,
      },
    );
  };
  const useRecorder = async (residentRecorder) => {
    updateSettings(box.store, { residentRecorder });
    hook('SessionStart', { source: 'startup' });
    // The recorder has to start. And git reads a file again for as long as it is no older than the index.
    await setTimeout(1100);
    shell('git status');
  };

  await useRecorder(false);
  for (const [what, command, changes] of CALLS) call(`${what}, one-shot`, command, changes);
  shell('git checkout -q .');
  await useRecorder(true);
  for (const [what, command, changes] of CALLS) call(`${what}, resident`, command, changes);
  shell('git checkout -q .');
  await useRecorder(false);
  call('rm -rf of 10,000 tracked files, one-shot', 'rm -rf src', FILES);
  shell('git commit -qam Removed');
  for (let index = 0; index < CROWD; index++) {
    const folder = join(box.project, 'build', `${Math.floor(index / 100)}`);
    if (index % 100 === 0) mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${index}.js`), '');
  }
  for (const isOn of [false, true]) {
    await useRecorder(isOn);
    call(`Beside 25,000 un-ignored files, ${isOn ? 'resident' : 'one-shot'}`, 'echo 1 >> notes', 1);
  }

  run(process.execPath, [built('cli.js'), 'disconnect', 'claude-code'], inProject);
  rmSync(box.dir, { recursive: true, maxRetries: 5 });
  return figures;
}
