/**
 * Even the smallest file takes a block of the disk, which is most of what an entry costs. So while nothing drains the
 * inbox, a hook now and then joins the newest small entries into one. A crash in between only leaves duplicates, which
 * change nothing.
 */
import { existsSync, lstatSync } from 'node:fs';
import { basename } from 'node:path';
import { flushFolder, writeAtomically } from '../atomic-file';
import { namesIn } from '../folder';
import { type Entry, entryPath, listEntries, readEntry, removeEntry, stampOf } from '../inbox';
import type { Store } from '../paths';
import { decodeParcels } from './frames';
import { ownerOf } from './shared-contents';
import { forgetNewEntries, newEntries } from './tally';

export const ENTRIES_IN_A_MERGE = 64;
const LARGEST_MERGED = 32 * 1024;

type Member = Entry & { bytes: Buffer };

export function mergeEntriesIfDue(store: Store): void {
  if (newEntries(store) < ENTRIES_IN_A_MERGE) return;
  try {
    forgetNewEntries(store);
    for (const run of runsOfSmallEntries(store)) if (run.length > 1) merge(store, run);
  } catch {
    // The entries are sound as they are, as on a disk that has no room for the merged one.
  }
}

/** Only neighbours are joined, so that the order of delivery stays. */
function runsOfSmallEntries(store: Store): Member[][] {
  const newest = listEntries(store).slice(-ENTRIES_IN_A_MERGE);
  // Listed after the entries, because an entry's contents are there before it is.
  const owners = new Set(namesIn(store.inbox).map(ownerOf));
  const runs: Member[][] = [[]];
  for (const entry of newest) {
    const isSmall =
      entry.isCompressed && !owners.has(basename(entry.path)) && lstatSync(entry.path).size <= LARGEST_MERGED;
    const bytes = isSmall ? readEntry(entry) : undefined;
    if (bytes && decodeParcels(bytes).isWhole) runs.at(-1)?.push({ ...entry, bytes });
    else runs.push([]);
  }
  return runs;
}

function merge(store: Store, members: Member[]): void {
  const [first] = members;
  if (!first) return;
  const path = entryPath(store, 'hook', stampOf(first));
  // Flushed, because a power cut must not take entries that have long been on the disk.
  writeAtomically(path, Buffer.concat(members.map(({ bytes }) => bytes)), { flush: true });
  flushFolder(store.inbox);
  // If a drain took the members meanwhile, the merged copy goes: their session may have been deleted since.
  if (existsSync(first.path)) members.forEach(removeEntry);
  else removeEntry({ ...first, path });
}
