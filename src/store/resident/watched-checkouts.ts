/** `resident/watching.json` says which checkouts the recorder watches, and why git has to scan the others. */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from '../atomic-file';
import { readJson } from '../json-file';
import type { Store } from '../paths';

/** `reason` completes "Git scans it, because". */
export type WatchState = { state: 'watching'; folders: number } | { state: 'scanning'; reason: string };
export type CheckoutWatch = { root: string } & WatchState;

const pathIn = (store: Store): string => join(store.resident, 'watching.json');

export function writeWatchedCheckouts(store: Store, checkouts: CheckoutWatch[]): void {
  writeAtomically(pathIn(store), JSON.stringify({ pid: process.pid, checkouts }));
}

/** Empty if the recorder with this id has met no checkout, or runs on a system without a watcher. */
export function readWatchedCheckouts(store: Store, pid: number): CheckoutWatch[] {
  const written = readJson(pathIn(store)) as { pid: number; checkouts: CheckoutWatch[] } | undefined;
  return written?.pid === pid ? written.checkouts : [];
}

/** Leaves the file of a recorder that has taken this one's place. */
export function removeWatchedCheckouts(store: Store): void {
  if (readWatchedCheckouts(store, process.pid).length > 0) rmSync(pathIn(store), { force: true });
}
