/**
 * The rules, limits and types that the modules in this folder share. An area is one checkout or one folder without git.
 */
import { join } from 'node:path';
import type { FileState, UnknownReason } from '../../model/file-state';
import type { Store } from '../../store/paths';
import { shortHash } from '../../text/short-hash';
import type { Watcher } from '../watcher/messages';

/** What watching folders needs from the hook that runs it. */
export interface FolderRules {
  store: Store;
  env: NodeJS.ProcessEnv;
  /** The user's home folder. Neither it nor any folder above it is ever scanned. */
  home: string;
  maxFileBytes: number;
  isSecret(path: string): boolean;
  /** Changes whenever `isSecret` would give other answers. */
  secretsVersion: string;
  withhold(path: string): UnknownReason | undefined;
  budgetMs: number;
  timeLeft(): number;
  /** Spares git most scans. Only the resident recorder has one, and only on Linux. */
  watcher?: Watcher;
  /** How many untracked files of one area are compared one by one. By default `MOST_FILES`. */
  mostFiles?: number;
}

/** Why a folder could not be observed. The message is shown as the reason of an unknown change. */
export class Gap extends Error {}

export const snapshotFolder = (store: Store, root: string): string => join(store.snapshots, shortHash(root));

export const MOST_FILES = 20_000;

export function checkTime(rules: FolderRules): void {
  if (rules.timeLeft() <= 0) throw outOfTime(rules);
}

export const outOfTime = ({ budgetMs }: FolderRules): Gap =>
  new Gap(`The time budget of ${budgetMs} ms ran out`);

/** A change of one file. `name` is relative to the area's root. */
export interface AreaChange {
  name: string;
  before: FileState;
  after: FileState;
  gitOperation?: string;
  restored?: boolean;
}
