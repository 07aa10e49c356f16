// The built command line reverts one command that changed many files, and one that changed four times as many.
import assert from 'node:assert/strict';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { updateSettings } from '../../src/store/settings';
import { built } from '../../test/support/repository';
import { sandbox } from '../../test/support/sandbox';
import { hookOf } from './recorder';
import { type Figure, ms, progress } from './report';
import { sourcePath, writeSourceTree } from './source-files';
import { run, timed } from './timing';

function timeToRevert(files: number) {
  progress(`reverting ${files} files`);
  const box = sandbox();
  const inProject = { cwd: box.project, env: box.env };
  const cli = (...args) => run(process.execPath, [built('cli.js'), ...args], inProject);
  writeSourceTree(box.project, files);
  for (const args of [
    ['init', '-q'],
    ['add', '-A'],
    ['commit', '-qm', 'Start'],
  ])
    run('git', args, inProject);
  cli('connect', 'claude-code');
  updateSettings(box.store, { hookBudgetMs: 20_000 });

  const [hook, call] = [
    hookOf(box),
    { tool_name: 'Bash', tool_use_id: 'b', tool_input: { command: 'make' } },
  ];
  hook('PreToolUse', call);
  for (let at = 0; at < files; at++) appendFileSync(join(box.project, sourcePath(at)), `// added ${at}\n`);
  hook('PostToolUse', call);
  cli('sessions');
  const time = timed(() => cli('revert', '--yes', 'bench'));
  // A revert that wrote nothing would be fast too.
  assert.equal(run('git', ['status', '--short'], inProject), '');
  return time;
}

export function benchRevert(): Figure[] {
  const [few, many] = [625, 2500].map(timeToRevert);
  return [
    {
      what: 'Revert, 2,500 files against 625',
      ratio: many / few,
      atMost: 5,
      from: `${ms(many)} / ${ms(few)}`,
    },
  ];
}
