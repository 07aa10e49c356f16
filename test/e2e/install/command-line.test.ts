// The command line as a stranger gets it: installed outside the checkout, and run with nothing of it in reach.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { repository } from '../../support/repository';
import { sandbox } from '../../support/sandbox';

/** The script that starts these tests writes down how npm reaches its registry on this machine. */
const REGISTRY_SETTINGS = join(repository, '.cache', 'install.npmrc');

function inSandbox() {
  const box = sandbox();
  writeFileSync(join(box.home, '.npmrc'), readFileSync(REGISTRY_SETTINGS));
  const run = (program, args, options = {}) =>
    String(execFileSync(program, args, { cwd: box.dir, env: box.env, stdio: 'pipe', ...options }));
  return { ...box, run };
}

/** Plays one Write of Claude Code through the very command that `connect` put into its settings. */
function expectRecording({ run, dir, home, project }, command) {
  run(command, ['connect', 'claude-code']);
  const { hooks } = JSON.parse(readFileSync(join(home, '.claude', 'settings.json'), 'utf8'));
  const file_path = join(project, 'a.txt');
  const hook = (event) => {
    const call = { tool_name: 'Write', tool_use_id: 'c1', tool_input: { file_path } };
    const input = JSON.stringify({ session_id: 's1', cwd: project, hook_event_name: event, ...call });
    run('sh', ['-c', hooks[event][0].hooks[0].command], { input });
  };
  writeFileSync(file_path, 'one\n');
  hook('PreToolUse');
  writeFileSync(file_path, 'two\n');
  hook('PostToolUse');
  assert.equal(run(command, ['show', 's1', file_path, '--before']), 'one\n');
  assert.match(run(command, ['diff', 's1'], { cwd: dir }), /^-one\n\+two\n$/m);
}

describe('the installed command line', () => {
  it('records and shows a change when it comes from npm pack', () => {
    const box = inSandbox();
    box.run('npm', ['pack', '--pack-destination', box.dir], { cwd: repository });
    const packed = readdirSync(box.dir).find((name) => name.endsWith('.tgz'));
    box.run('npm', ['install', '--global', '--offline', '--prefix', join(box.dir, 'global'), `./${packed}`]);
    expectRecording(box, join(box.dir, 'global', 'bin', 'agent-lineage'));
  });

  it('records and shows a change when it comes from a git URL', () => {
    const box = inSandbox();
    const clone = join(box.dir, 'clone');
    box.run('git', ['clone', '-q', repository, clone]);
    writeFileSync(join(box.dir, 'package.json'), '{}');
    box.run('npm', ['install', `git+${pathToFileURL(clone)}`]);
    expectRecording(box, join(box.dir, 'node_modules', '.bin', 'agent-lineage'));
  });
});
