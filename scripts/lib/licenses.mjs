import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readJson, root } from './project.mjs';

/** The licence of every package that one of the bundled source files belongs to. */
export function thirdPartyLicenses(sourceFiles) {
  const folders = sourceFiles.flatMap((file) => file.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
  const notices = [...new Set(folders)].sort().map((folder) => notice(join(root, folder)));
  return (
    ['Agent Lineage includes the following software.', ...notices].join(`\n\n${'-'.repeat(78)}\n\n`) + '\n'
  );
}

function notice(folder) {
  const { name, version, license } = readJson(join(folder, 'package.json'));
  const file = readdirSync(folder).find((entry) => /^licen[sc]e/i.test(entry));
  if (!file) throw new Error(`${name} is bundled but has no licence file.`);
  return `${name} ${version} (${license})\n\n${readFileSync(join(folder, file), 'utf8').trim()}`;
}
