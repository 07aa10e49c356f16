// Behind every npm script: node scripts/run.mjs <task> [arguments].
// It gets the dependencies and Node 22 first, so it has to run on Node 20 with nothing installed.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { matchesLockFile } from './lib/dependencies.mjs';
import { exitUnlessZero, fail, fromCondaForge, npm } from './lib/programs.mjs';
import { root } from './lib/project.mjs';

const NODE_MAJOR = 22;
const RUNS_ON_NODE_20 = ['build', 'prepare'];

function installDependencies(task) {
  // npm calls `prepare` in the middle of its own installation, which must not be replaced under it.
  if (task === 'prepare' ? existsSync(join(root, 'node_modules', 'esbuild')) : matchesLockFile(root)) return;
  console.error('Installing the dependencies from package-lock.json');
  // Every binary comes prebuilt, and `prepare` would lead back here.
  exitUnlessZero(npm(['ci', '--ignore-scripts', '--include=dev'], root));
}

function chooseNode(task) {
  if (parseInt(process.versions.node) >= NODE_MAJOR || RUNS_ON_NODE_20.includes(task))
    return process.execPath;
  const folder = fromCondaForge('nodejs', NODE_MAJOR);
  if (!folder) {
    fail(
      `This needs Node ${NODE_MAJOR} or later, and found ${process.versions.node}. ` +
        'Install a newer Node, or install micromamba so that one can be fetched from conda-forge.',
    );
  }
  return process.platform === 'win32' ? join(folder, 'node.exe') : join(folder, 'bin', 'node');
}

const [task, ...args] = process.argv.slice(2);
const node = chooseNode(task);
installDependencies(task);

if (node !== process.execPath) process.env.PATH = [dirname(node), process.env.PATH].join(delimiter);
const child = spawn(node, [join(root, 'scripts', 'tasks.mjs'), task, ...args], {
  cwd: root,
  stdio: 'inherit',
});
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal));
const [code] = await once(child, 'exit');
process.exitCode = code ?? 1;
