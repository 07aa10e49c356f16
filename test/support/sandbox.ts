import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { scratch } from '../../scripts/lib/scratch.mjs';
import { locateStore, type Store } from '../../src/store/paths';
import { updateSettings } from '../../src/store/settings';
import { GIT } from './git-identity';
import { withoutAgents } from './hidden-agents';

export interface Sandbox {
  dir: string;
  home: string;
  /** An empty folder. */
  project: string;
  /** The default store of `home`. It does not exist yet, except to hold the setting in a run with the recorder off. */
  store: Store;
  /** The whole environment for a child process. */
  env: Record<string, string>;
}

/** Sandboxes have the resident recorder on, as users do. `RESIDENT_RECORDER=off npm run test:agents` turns it off in all. */
export function recorderOfRun(env = process.env): 'on' | 'off' {
  const value = env.RESIDENT_RECORDER || 'on';
  if (value === 'on' || value === 'off') return value;
  throw new Error(`RESIDENT_RECORDER must be "on" or "off", and is "${value}".`);
}

/** A home and a project in a temporary folder, which goes after the file's tests at the earliest. */
export function sandbox(): Sandbox {
  const { dir, home, env } = scratch();
  const project = join(dir, 'project');
  mkdirSync(project);
  const PATH = withoutAgents(env.PATH, dir);
  const store = locateStore(env, home);
  if (recorderOfRun() === 'off') updateSettings(store, { residentRecorder: false });
  return { dir, home, project, store, env: { ...env, ...GIT, PATH } };
}
