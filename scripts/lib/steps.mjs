import { cpSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { exitUnlessZero, runNode } from './programs.mjs';
import { readJson, root } from './project.mjs';
import { scratch } from './scratch.mjs';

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
  exitUnlessZero(
    runNode([vsce, 'package', ...flags, '--out', draft], {
      cwd: copyOfProject(),
      stdio: ['ignore', 'ignore', 2],
    }),
  );
  renameSync(draft, file);
  console.error(`Packaged ${file}`);
  return 0;
}

/** vsce walks every folder before it applies .vscodeignore, and .cache/ holds whole editors. */
function copyOfProject() {
  const copy = join(scratch().dir, 'extension');
  const names = readdirSync(root).filter((name) => !/^(\.cache|\.git|node_modules|.*\.vsix)$/.test(name));
  // Another build may rename its drafts at any moment.
  const filter = (path) => !path.endsWith('.tmp');
  for (const name of names) cpSync(join(root, name), join(copy, name), { recursive: true, filter });
  return copy;
}
