/** Reads the open calls for a process that asks once for each of many files, such as a revert. */
import { statSync } from 'node:fs';
import type { OpenCall } from '../model/open-call';
import { readOpenCalls } from './open-calls';
import type { Store } from './paths';

interface Reading {
  /** Every record is renamed into place, so this changes with any call. */
  folderStamp: string;
  /** When the folder was first seen with this stamp, by `performance.now`. */
  seenAt: number;
  calls?: readonly OpenCall[];
}

const readings = new WeakMap<Store, Reading>();

/** As `readOpenCalls`, but while no call begins or ends it costs one `stat`, however many files the folder holds. */
export function currentOpenCalls(store: Store): readonly OpenCall[] {
  const stats = statSync(store.calls, { bigint: true, throwIfNoEntry: false });
  if (!stats) return [];
  const folderStamp = `${stats.ino} ${stats.mtimeNs} ${stats.ctimeNs}`;
  let reading = readings.get(store);
  if (reading?.folderStamp !== folderStamp)
    readings.set(store, (reading = { folderStamp, seenAt: performance.now() }));
  if (reading.calls) return reading.calls;

  // A second change within one tick of the file system's clock leaves the stamp as it is, so an early list is not kept.
  const tickMs = stats.mtimeNs % 1_000_000_000n === 0n ? 2000 : 20;
  const isSettled = performance.now() - reading.seenAt > tickMs;
  const calls = readOpenCalls(store);
  if (isSettled) reading.calls = calls;
  return calls;
}
