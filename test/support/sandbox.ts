import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { locateStore, type Store } from '../../src/store/paths';

export interface Sandbox {
  dir: string;
  home: string;
  /** An empty folder. */
  project: string;
  /** The default store of `home`. It does not exist yet. */
  store: Store;
  /** The whole environment for a child process. */
  env: Record<string, string>;
}

const made: string[] = [];
process.once('exit', () => {
  for (const dir of made) rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
});

/** A home and a project in a temporary folder, which goes when the test run ends. */
export function sandbox(): Sandbox {
  const dir = realpathSync.native(mkdtempSync(join(tmpdir(), 'lineage-')));
  made.push(dir);
  const home = join(dir, 'home');
  const project = join(dir, 'project');
  const tmp = join(dir, 'tmp');
  for (const folder of [home, project, tmp]) mkdirSync(folder);
  const env = {
    ...systemVariables(home, tmp),
    HOME: home,
    USERPROFILE: home,
    TMPDIR: tmp,
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_AUTHOR_NAME: 'Test',
    GIT_AUTHOR_EMAIL: 'test@example.invalid',
    GIT_COMMITTER_NAME: 'Test',
    GIT_COMMITTER_EMAIL: 'test@example.invalid',
  };
  return { dir, home, project, store: locateStore(env, home), env };
}

/** The least that programs need to start. The PATH leads with the Node that runs the tests. */
function systemVariables(home: string, tmp: string): Record<string, string> {
  const PATH = [dirname(process.execPath), process.env.PATH].join(delimiter);
  if (process.platform !== 'win32') return { PATH };
  const { SystemRoot = '', ComSpec = '', PATHEXT = '' } = process.env;
  const appData = { APPDATA: join(home, 'AppData', 'Roaming'), LOCALAPPDATA: join(home, 'AppData', 'Local') };
  return { PATH, SystemRoot, ComSpec, PATHEXT, TEMP: tmp, TMP: tmp, ...appData };
}
