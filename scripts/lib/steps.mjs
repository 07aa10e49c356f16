import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { exitUnlessZero, runNode } from './programs.mjs';
import { readJson, root } from './project.mjs';

/** The script behind a dependency's command. Unlike node_modules/.bin, it needs no shell on Windows. */
export function toolScript(name, command = name) {
  const folder = join(root, 'node_modules', name);
  const { bin } = readJson(join(folder, 'package.json'));
  return join(folder, typeof bin === 'string' ? bin : bin[command]);
}

export const runTool = (name, args, command) => runNode([toolScript(name, command), ...args]);

export const build = (bundles = []) => runNode([join(root, 'scripts', 'build.mjs'), ...bundles]);

export async function generateSources() {
  const { generate } = await import('../generate-protocol.mjs');
  await generate();
}

/** Builds, and writes one VSIX for all platforms. */
export function packageVsix(file) {
  exitUnlessZero(build());
  const draft = `${file}.${process.pid}.vsix`;
  // Without a repository there is no address that the README's links could be rewritten to.
  const flags = ['--no-dependencies', '--allow-missing-repository', '--no-rewrite-relative-links'];
  const vsce = toolScript('@vscode/vsce', 'vsce');
  exitUnlessZero(runNode([vsce, 'package', ...flags, '--out', draft], { stdio: ['ignore', 'ignore', 2] }));
  renameSync(draft, file);
  console.error(`Packaged ${file}`);
  return 0;
}
