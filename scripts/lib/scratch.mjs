import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';

const made = new Set();
process.once('exit', () => removeScratch());

/** Removes every folder that `scratch` has made so far, except `kept`. */
export function removeScratch(kept) {
  for (const dir of made) {
    if (dir === kept) continue;
    rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
    made.delete(dir);
  }
}

/** A temporary folder that goes when this process ends, with a home and an environment that leads only there. */
export function scratch() {
  const dir = realpathSync.native(mkdtempSync(join(tmpdir(), 'lineage-')));
  made.add(dir);
  const home = join(dir, 'home');
  const tmp = join(dir, 'tmp');
  for (const folder of [home, tmp]) mkdirSync(folder);
  const PATH = [dirname(process.execPath), process.env.PATH].join(delimiter);
  return {
    dir,
    home,
    env: { PATH, HOME: home, USERPROFILE: home, TMPDIR: tmp, ...windowsVariables(home, tmp) },
  };
}

function windowsVariables(home, tmp) {
  if (process.platform !== 'win32') return {};
  const { SystemRoot, ComSpec, PATHEXT } = process.env;
  const appData = { APPDATA: join(home, 'AppData', 'Roaming'), LOCALAPPDATA: join(home, 'AppData', 'Local') };
  return { SystemRoot, ComSpec, PATHEXT, TEMP: tmp, TMP: tmp, ...appData };
}
