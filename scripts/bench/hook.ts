// The installed hook, started as an agent starts it, against an empty Node script and a shadow repository.
// It runs both ways: by itself, and through the resident recorder.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { cliJson } from '../../test/support/cli';
import { sandbox } from '../../test/support/sandbox';
import { connectWith, hookOf, recorderOf, residentBytes, wakeUps } from './recorder';
import { type Figure, megabytes, ms, progress } from './report';
import { sourcePath, writeSourceTree } from './source-files';
import { diskUse, fastestNode, medians, run, timed } from './timing';

const SHELL_TARGETS = { 10_000: 0.35, 100_000: 0.1 };
const SHELL_ROUNDS = 15;
const EDIT_ROUNDS = 61;
/** Until the recorder has drained the inbox, and V8 has collected its garbage. */
const SETTLING_MS = 30_000;
const IDLE_MS = 10_000;

const SHADOW_SNAPSHOT = `const { execFileSync } = require('node:child_process');
for (const args of [['add', '-A'], ['write-tree']]) execFileSync('git', args);`;

export async function benchHook() {
  const figures: Figure[] = [];
  for (const files of Object.keys(SHELL_TARGETS)) figures.push(...(await measure(Number(files))));
  return figures;
}

async function measure(files: number): Promise<Figure[]> {
  progress(`making a repository of ${files} files`);
  const box = sandbox();
  const inProject = { cwd: box.project, env: box.env };
  writeSourceTree(box.project, files);
  // Git reads a file again for as long as it is no older than the index.
  await setTimeout(1100);
  run('git', ['init', '-q'], inProject);
  run('git', ['add', '-A'], inProject);
  run('git', ['-c', 'gc.auto=0', 'commit', '-qm', 'Start'], inProject);

  const { node, version, start } = fastestNode(box);
  const alone = connectWith(node, { ...sandbox(), project: box.project }, { residentRecorder: false });
  connectWith(node, box);
  const shadow = shadowOf(box, node);
  const figure = (what, ours, theirs, atMost, unit = ms) => ({
    what: `${what}, ${files.toLocaleString('en')} files`,
    ratio: ours / theirs,
    atMost,
    from: `${unit(ours)} / ${unit(theirs)}`,
  });

  progress(`timing on Node ${version}`);
  const shadowFirst = { time: shadow.snapshot(), disk: diskUse(shadow.folder) };
  const figures: Figure[] = [];
  for (const [each, name, targets] of [
    [alone, 'One-shot', { shell: 1, edit: 1.3 }],
    [box, 'Resident', { shell: SHELL_TARGETS[files], edit: 0.5 }],
  ] as const) {
    const { first, shell, edits } = await timeCalls(
      each,
      { shadow: shadow.snapshot, empty: start },
      each === box,
    );
    figures.push(
      figure(`${name}: warm shell hook, before`, shell.before, shell.shadow, targets.shell),
      figure(`${name}: warm shell hook, after`, shell.after, shell.shadow, targets.shell),
      figure(`${name}: first shell hook, time`, first.time, shadowFirst.time, 0.1),
      figure(`${name}: first shell hook, disk`, first.disk, shadowFirst.disk, 0.01, megabytes),
      figure(`${name}: edit hook, before`, edits.before, edits.empty, targets.edit),
      figure(`${name}: edit hook, after`, edits.after, edits.empty, targets.edit),
    );
  }
  if (process.platform === 'linux') {
    const { bytes, emptyBytes, count } = await idleCosts(box, node);
    const memory = figure('Resident: idle memory', bytes, emptyBytes, 3, megabytes);
    figures.push({ ...memory, from: `${memory.from}; ${count} wake-ups in ${IDLE_MS / 1000} s` });
  }
  return figures;
}

async function timeCalls(box, { shadow, empty }, hasRecorder: boolean) {
  const hook = hookOf(box);
  const touch = (round) => appendFileSync(join(box.project, sourcePath(round * 97)), `// ${round}\n`);
  const bash = (round) => ({ tool_name: 'Bash', tool_use_id: `b${round}`, tool_input: { command: 'make' } });
  const file_path = join(box.project, sourcePath(1));
  const edit = (round) => ({ tool_name: 'Edit', tool_use_id: `e${round}`, tool_input: { file_path } });

  hook('SessionStart', { source: 'startup' });
  if (hasRecorder) await recorderOf(box);
  const emptyStore = diskUse(box.store.root);
  const first = { time: hook('PreToolUse', bash('first')), disk: diskUse(box.store.root) - emptyStore };
  hook('PostToolUse', bash('first'));

  const shell = medians(SHELL_ROUNDS, {
    before: (round) => hook('PreToolUse', bash(round)),
    after: (round) => (touch(round), hook('PostToolUse', bash(round))),
    shadow,
  });
  const edits = medians(EDIT_ROUNDS, {
    before: (round) => hook('PreToolUse', edit(round)),
    after: (round) => (appendFileSync(file_path, `// ${round}\n`), hook('PostToolUse', edit(round))),
    empty,
  });

  // A hook that gave up would be fast too.
  const recorded = cliJson(box, ['files', 'bench']);
  assert.deepEqual([recorded.files.length, recorded.unknown], [SHELL_ROUNDS + 1, []]);
  // The next store begins with clean files too, and with an index that is newer than they are.
  run('git', ['checkout', '-q', '.'], { cwd: box.project, env: box.env });
  await setTimeout(1100);
  run('git', ['update-index', '-q', '--really-refresh'], { cwd: box.project, env: box.env });
  return { first, shell, edits };
}

async function idleCosts(box, node: string) {
  const recorder = await recorderOf(box);
  const empty = spawn(node, ['-e', 'process.stdin.resume()'], { env: box.env });
  await setTimeout(SETTLING_MS);
  const before = wakeUps(recorder);
  await setTimeout(IDLE_MS);
  const costs = {
    count: wakeUps(recorder) - before,
    bytes: residentBytes(recorder),
    emptyBytes: residentBytes(empty.pid),
  };
  empty.stdin.end();
  return costs;
}

function shadowOf({ dir, project, env }, node) {
  const [folder, script] = [join(dir, 'shadow'), join(dir, 'shadow.js')];
  const options = { cwd: project, env: { ...env, GIT_DIR: folder, GIT_WORK_TREE: project } };
  run('git', ['init', '-q'], options);
  writeFileSync(script, SHADOW_SNAPSHOT);
  return { folder, snapshot: () => timed(() => run(node, [script], options)) };
}
