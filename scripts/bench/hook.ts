// The installed hook, started as an agent starts it, against an empty Node script and a shadow repository.
import assert from 'node:assert/strict';
import { appendFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { cliJson } from '../../test/support/cli';
import { built } from '../../test/support/repository';
import { sandbox } from '../../test/support/sandbox';
import { type Figure, megabytes, ms, progress } from './report';
import { sourcePath, writeSourceTree } from './source-files';
import { diskUse, fastestNode, medians, run, timed } from './timing';

const SIZES = [10_000, 100_000];
const SHELL_ROUNDS = 15;
const EDIT_ROUNDS = 61;

const SHADOW_SNAPSHOT = `const { execFileSync } = require('node:child_process');
for (const args of [['add', '-A'], ['write-tree']]) execFileSync('git', args);`;

export async function benchHook() {
  const figures: Figure[] = [];
  for (const files of SIZES) figures.push(...(await measure(files)));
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
  run(node, [built('cli.js'), 'connect', 'claude-code'], inProject);
  const hook = hookOf(box);
  const shadow = shadowOf(box, node);
  const touch = (round) => appendFileSync(join(box.project, sourcePath(round * 97)), `// ${round}\n`);
  const bash = (round) => ({ tool_name: 'Bash', tool_use_id: `b${round}`, tool_input: { command: 'make' } });
  const file_path = join(box.project, sourcePath(1));
  const edit = (round) => ({ tool_name: 'Edit', tool_use_id: `e${round}`, tool_input: { file_path } });

  progress(`timing on Node ${version}`);
  hook('SessionStart', { source: 'startup' });
  const emptyStore = diskUse(box.store.root);
  const first = { hook: hook('PreToolUse', bash('first')), disk: diskUse(box.store.root) - emptyStore };
  hook('PostToolUse', bash('first'));
  const shadowFirst = { time: shadow.snapshot(), disk: diskUse(shadow.folder) };

  const shell = medians(SHELL_ROUNDS, {
    before: (round) => hook('PreToolUse', bash(round)),
    after: (round) => (touch(round), hook('PostToolUse', bash(round))),
    shadow: shadow.snapshot,
  });
  const edits = medians(EDIT_ROUNDS, {
    before: (round) => hook('PreToolUse', edit(round)),
    after: (round) => (appendFileSync(file_path, `// ${round}\n`), hook('PostToolUse', edit(round))),
    empty: start,
  });

  // A hook that gave up would be fast too.
  const recorded = cliJson(box, ['files', 'bench']);
  assert.deepEqual([recorded.files.length, recorded.unknown], [SHELL_ROUNDS + 1, []]);
  rmSync(box.dir, { recursive: true });

  const figure = (what, ours, theirs, atMost, unit = ms) => ({
    what: `${what}, ${files.toLocaleString('en')} files`,
    ratio: ours / theirs,
    atMost,
    from: `${unit(ours)} / ${unit(theirs)}`,
  });
  return [
    figure('Warm shell hook, before', shell.before, shell.shadow, 1),
    figure('Warm shell hook, after', shell.after, shell.shadow, 1),
    figure('First shell hook, time', first.hook, shadowFirst.time, 0.1),
    figure('First shell hook, disk', first.disk, shadowFirst.disk, 0.01, megabytes),
    figure('Edit hook, before', edits.before, edits.empty, 1.3),
    figure('Edit hook, after', edits.after, edits.empty, 1.3),
  ];
}

export function hookOf({ store, project, env }) {
  const options = { cwd: project, env: { ...env, CLAUDE_PROJECT_DIR: project } };
  return (name, fields) => {
    const input = JSON.stringify({ session_id: 'bench', cwd: project, hook_event_name: name, ...fields });
    return timed(() => run('/bin/sh', [join(store.bin, 'hook'), 'claude-code'], { ...options, input }));
  };
}

function shadowOf({ dir, project, env }, node) {
  const [folder, script] = [join(dir, 'shadow'), join(dir, 'shadow.js')];
  const options = { cwd: project, env: { ...env, GIT_DIR: folder, GIT_WORK_TREE: project } };
  run('git', ['init', '-q'], options);
  writeFileSync(script, SHADOW_SNAPSHOT);
  return { folder, snapshot: () => timed(() => run(node, [script], options)) };
}
