import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Caller } from '../model/caller';

/** The paths of the store's files and folders. */
export interface Store {
  readonly root: string;
  /** The home folder of the user who looked for the store. It tells their stores from those of other machines. */
  readonly home?: string;
  /** Set during a run of the hook: the one for whom it changes the store. */
  readonly caller?: Caller;
  readonly ledger: string;
  /** Exists once the ledger was created. With it, an empty ledger file is damage, not an interrupted creation. */
  readonly ledgerMade: string;
  readonly ledgerLock: string;
  /** The last reading of the store's clock. */
  readonly clock: string;
  readonly inbox: string;
  /** One record per tool call that has begun and not yet closed. */
  readonly calls: string;
  /** Copies of files that an open call may still change. */
  readonly snapshots: string;
  readonly uploads: string;
  /** The hook and its launcher. */
  readonly bin: string;
  /** What disconnecting has to put back. */
  readonly connections: string;
  /** The resident recorder's address, and the requests that hooks hand to it. */
  readonly resident: string;
  readonly token: string;
  readonly hookLog: string;
  readonly settings: string;
}

export function storeAt(root: string): Store {
  return {
    root,
    ledger: join(root, 'ledger.db'),
    ledgerMade: join(root, 'ledger.made'),
    ledgerLock: join(root, 'ledger.lock'),
    clock: join(root, 'clock'),
    inbox: join(root, 'inbox'),
    calls: join(root, 'calls'),
    snapshots: join(root, 'snapshots'),
    uploads: join(root, 'uploads'),
    bin: join(root, 'bin'),
    connections: join(root, 'connections'),
    resident: join(root, 'resident'),
    token: join(root, 'token'),
    hookLog: join(root, 'hook.log'),
    settings: join(root, 'settings.json'),
  };
}

export const DEFAULT_STORE_NAME = '.agent-lineage';

export function locateStore(env: NodeJS.ProcessEnv, home: string): Store {
  return { ...storeAt(resolve(env.AGENT_LINEAGE_HOME || join(home, DEFAULT_STORE_NAME))), home };
}

/** Creates a folder of the store, readable by its owner alone. */
export function makePrivateFolder(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
}
