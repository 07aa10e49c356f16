// Usage: node scripts/build.mjs [name…], with names from BUNDLES. With no name it builds them all.
// `npm install` runs this through `prepare`, so it has to work on Node 20.

import { build } from 'esbuild';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { generate } from './generate-protocol.mjs';
import { thirdPartyLicenses } from './lib/licenses.mjs';
import { root } from './lib/project.mjs';

/** Recording never connects an agent, so each agent's connect.ts is left out, with all that those import. */
const FOR_RECORDING = { target: 'node20', minify: true, external: ['*/connect'] };

const BUNDLES = {
  extension: { entry: 'src/extension.ts', options: { target: 'node22', external: ['vscode'] } },
  worker: { entry: 'src/editor/worker.ts', options: { target: 'node22' } },
  cli: { entry: 'src/cli/main.ts', options: { target: 'node20' }, executable: true },
  hook: { entry: 'src/hook/main.ts', options: FOR_RECORDING, start: 'src/hook/start.ts' },
  resident: { entry: 'src/hook/resident/main.ts', options: FOR_RECORDING },
  upkeep: { entry: 'src/upkeep/main.ts', options: { ...FOR_RECORDING, target: 'node22' } },
  receiver: { entry: 'src/receivers/main.ts', options: { target: 'node20', minify: true } },
  // The hook loads the next three from beside itself, when it needs them.
  'read-command': {
    entry: 'src/capture/commands/read-command.ts',
    options: { target: 'node20', minify: true },
  },
  'read-yaml': {
    entry: 'src/agents/copilot/read-yaml.ts',
    // The build of `yaml` for Node is larger, and prints what it parses when LOG_TOKENS or LOG_STREAM is set.
    options: { target: 'node20', minify: true, platform: 'neutral' },
  },
  'read-todos': {
    entry: 'src/agents/copilot/read-todos.ts',
    options: {
      target: 'node20',
      minify: true,
      // The hook prints nothing, and SQLite would print its errors.
      drop: ['console'],
      // SQLite finds its .wasm file through `import.meta.url`, which CommonJS does not have.
      define: { 'import.meta.url': 'bundleUrl' },
      banner: { js: "const bundleUrl = require('node:url').pathToFileURL(__filename).href;" },
    },
  },
};

/** Makes better-sqlite3 look for its binaries beside the bundle, not one folder above it. */
const sqliteBesideBundle = {
  name: 'sqlite-beside-bundle',
  setup(bundler) {
    bundler.onLoad({ filter: /better-sqlite3[\\/]lib[\\/]binding\.js$/ }, ({ path }) => {
      const source = readFileSync(path, 'utf8');
      if (!source.includes("__dirname, '..', 'prebuilds'")) {
        throw new Error('better-sqlite3 has changed how it finds its binaries. Update scripts/build.mjs.');
      }
      return { contents: source.replaceAll("__dirname, '..'", '__dirname') };
    });
  },
};

/** Replaces a file of dist/ in one step, so that a running test or editor never reads half of it. */
function publish(name, contents, mode = 0o644) {
  const file = join(root, 'dist', name);
  if (existsSync(file) && readFileSync(file).equals(Buffer.from(contents))) return;
  mkdirSync(dirname(file), { recursive: true });
  const draft = `${file}.${process.pid}.tmp`;
  writeFileSync(draft, contents, { mode });
  renameSync(draft, file);
}

async function compile(entry, options) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    bundle: true,
    platform: 'node',
    format: 'cjs',
    // The `main` of jsonc-parser is a UMD file whose requires cannot be followed.
    mainFields: ['module', 'main'],
    plugins: [sqliteBesideBundle],
    metafile: true,
    write: false,
    logLevel: 'warning',
    ...options,
  });
  return { code: outputFiles[0].text, sources: Object.keys(metafile.inputs) };
}

/** A bundle with a `start` is handed to that as text. */
async function startedBy(start, code, options) {
  const digest = createHash('sha256').update(code).digest('hex').slice(0, 15);
  const define = { HOOK_SOURCE: JSON.stringify(code), HOOK_DIGEST: JSON.stringify(digest) };
  return (await compile(start, { ...options, define })).code;
}

/** Builds one bundle and returns the source files that went into it. */
async function bundle(name) {
  const { entry, options, executable, start } = BUNDLES[name];
  const { code, sources } = await compile(entry, options);
  const shebang = executable ? '#!/usr/bin/env node\n' : '';
  publish(
    `${name}.js`,
    shebang + (start ? await startedBy(start, code, options) : code),
    executable ? 0o755 : 0o644,
  );
  return sources;
}

function publishSqliteBinaries() {
  const folder = join(root, 'node_modules', 'better-sqlite3', 'prebuilds');
  for (const name of readdirSync(folder)) publish(join('prebuilds', name), readFileSync(join(folder, name)));
  // read-todos.js looks for this beside itself.
  publish(
    'sqlite3.wasm',
    readFileSync(join(root, 'node_modules', '@sqlite.org', 'sqlite-wasm', 'dist', 'sqlite3.wasm')),
  );
}

const chosen = process.argv.slice(2);
const unknown = chosen.find((name) => !Object.hasOwn(BUNDLES, name));
if (unknown) {
  console.error(`There is no bundle "${unknown}". Choose from: ${Object.keys(BUNDLES).join(', ')}.`);
  process.exit(2);
}

await generate();
const results = await Promise.allSettled((chosen.length > 0 ? chosen : Object.keys(BUNDLES)).map(bundle));
publishSqliteBinaries();

const failures = results.filter(({ status }) => status === 'rejected');
// esbuild has already printed its own errors, with their source lines.
for (const { reason } of failures) if (!reason.errors) console.error(reason);
if (failures.length > 0) process.exit(1);

if (chosen.length === 0) {
  publish('THIRD-PARTY-LICENSES.txt', thirdPartyLicenses(results.flatMap(({ value }) => value)));
}
