import { removeUnusedSnapshots } from '../capture/folders/snapshots';
import { isBeginning, readOpenCalls } from '../store/open-calls';
import type { Store } from '../store/paths';

export const SNAPSHOT_IDLE_MS = 10 * 60 * 1000;

/** Removes the snapshots that no open call holds and that were not used for `idleMs`. */
export function sweepSnapshots(store: Store, now: number, idleMs: number): void {
  removeUnusedSnapshots(store, now, idleMs, () => {
    const calls = readOpenCalls(store);
    // A call that is just beginning has not named its areas yet.
    if (calls.some((call) => isBeginning(store, call, now))) return undefined;
    return calls.flatMap(({ watch }) => (watch?.kind === 'folders' ? watch.areas : []));
  });
}
