import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { endRecorders } from './recorders.mjs';

const made = new Set();
process.once('exit', () => {
  try {
    removeScratch();
  } catch (error) {
    // An error that is thrown now does not always change the exit code.
    console.error(error);
    process.exitCode = 1;
  }
});

/** The folders that `scratch` has made and that are not yet removed. */
export const scratchFolders = () => [...made];

/** Removes every folder that `scratch` has made so far, except `kept`, once the recorders in them have ended. */
export function removeScratch(kept) {
  const folders = scratchFolders().filter((dir) => dir !== kept);
  try {
    endRecorders(folders);
  } finally {
    for (const dir of folders) {
      rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
      made.delete(dir);
    }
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
