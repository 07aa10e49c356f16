/** `resident/upkeep.json` says whether the recorder drains the inbox and applies retention, and when it last did. */
import { join } from 'node:path';
import { writeAtomically } from '../atomic-file';
import { readJson } from '../json-file';
import type { Store } from '../paths';

/** The program in the store's `bin/` that the recorder starts for this. */
export const UPKEEP_BUNDLE = 'upkeep.js';

/**
 * How a run went. It is `blocked` by something that is no fault, such as an old Node or a ledger that a command has to
 * upgrade. A `reason` is whole sentences for the user, and quotes nothing that was recorded.
 */
export type UpkeepOutcome =
  { state: 'drains'; retentionDueAt: number } | { state: 'blocked' | 'failed'; reason: string };

export type UpkeepStatus = UpkeepOutcome & {
  /** When the last run that went well ended. Missing if there was none. */
  drainedAt?: number;
};

const statusFile = (store: Store): string => join(store.resident, 'upkeep.json');

/** What the latest recorder found, which may have ended since. Undefined if none has tried yet. */
export function readUpkeepStatus(store: Store): UpkeepStatus | undefined {
  try {
    const status = readJson(statusFile(store)) as UpkeepStatus;
    const isWhole =
      status.state === 'drains' ? Number.isFinite(status.retentionDueAt) : typeof status.reason === 'string';
    return isWhole ? status : undefined;
  } catch {
    return undefined;
  }
}

export function writeUpkeepStatus(store: Store, status: UpkeepStatus): void {
  try {
    writeAtomically(statusFile(store), JSON.stringify(status));
  } catch {
    // The store is removed or the disk is full. Recording must not end over a status.
  }
}
