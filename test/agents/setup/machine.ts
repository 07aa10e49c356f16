import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Machine } from '../../../src/agents/connectors';
import { locateStore } from '../../../src/store/paths';
import { sandbox } from '../../support/sandbox';

export const AGENT = 'claude-code';

/** Takes the hook's place: it tells how it was started, and is as noisy as a hook can be. */
const PROBE = `
const fs = require('node:fs');
const report = { args: process.argv.slice(2), env: process.env, parent: process.ppid, bytes: fs.readFileSync(0).length };
fs.writeFileSync(process.env.PROBE_REPORT, JSON.stringify(report));
console.log('out');
console.error('err');
process.exitCode = 2;
`;

/** A machine with nothing on its PATH, whose Claude Code settings hold the given text. */
export function machineWith(settings?: string | Buffer, homeName = 'user') {
  const { dir, project } = sandbox();
  const home = join(dir, homeName);
  const bundles = join(dir, 'dist');
  const programs = join(dir, 'programs');
  for (const folder of [home, bundles, programs]) mkdirSync(folder);
  for (const bundle of ['hook.js', 'receiver.js']) writeFileSync(join(bundles, bundle), PROBE);
  for (const library of ['read-command.js', 'read-yaml.js', 'read-todos.js', 'sqlite3.wasm', 'resident.js'])
    writeFileSync(join(bundles, library), '');
  writeFileSync(join(bundles, 'upkeep.js'), '');
  const file = join(home, '.claude', 'settings.json');
  if (settings !== undefined) {
    mkdirSync(dirname(file));
    writeFileSync(file, settings);
  }
  const store = locateStore({}, home);
  const machine: Machine = {
    home,
    env: { PATH: programs },
    platform: process.platform,
    store,
    runtime: process.execPath,
    bundles,
  };
  const text = () => readFileSync(file, 'utf8');
  const json = () => JSON.parse(text().replace(/^\uFEFF/, ''));
  const edit = (change) => {
    const value = json();
    change(value);
    writeFileSync(file, JSON.stringify(value, null, 2));
  };
  return { dir, project, programs, machine, store, file, text, json, edit };
}
