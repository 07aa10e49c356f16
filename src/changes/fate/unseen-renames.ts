/** The renames that no call saw and no commit shows yet, found as git finds them: a file is gone, and a new one is like it. */
import { existsSync } from 'node:fs';
import type { Blob } from '../../capture/git/span-files';
import { readContent } from '../../ledger/contents/contents';
import type { Ledger } from '../../ledger/database/ledger';
import { isCreatedBySession, latestReceiptAt, pathsWrittenLately } from '../../ledger/query/path-receipts';
import { bytesIn, type FileState } from '../../model/file-state';
import { appendTo } from '../../model/maps';
import { nameWithin } from '../../model/paths';
import { pairBySimilarity } from '../../text/similarity';
import { unlessDamaged } from '../lines/diff-cache';
import type { Disk } from './disk';
import type { FilesByName, Repository } from './repository';
import type { WorkingFiles } from './working-files';

/** On either side. Git gives up at the same number. */
const MOST_FILES = 1000;
const MOST_BYTES = 32 * 1024 * 1024;

interface Candidate {
  name: string;
  /** What `read` needs from git. */
  blob?: Blob;
  read: () => FileState;
}

/** Each name with the other names of its file. */
export function unseenRenames(
  ledger: Ledger,
  files: WorkingFiles,
  repository: Repository,
  disk: Disk,
): Map<string, string[]> {
  const lastSeen = (name: string) => latestReceiptAt(ledger, files.pathOf(name));
  const stored = (blob: Blob): Candidate => ({
    name: blob.name,
    blob,
    read: () => repository.blobs.stateOf(blob),
  });
  const recorded = (name: string, hash: string): Candidate => ({
    name,
    read: () =>
      unlessDamaged<FileState>(() => ({ kind: 'bytes', bytes: readContent(ledger, hash) }), {
        kind: 'absent',
      }),
  });
  const unlessSeenToGo = (blob: Blob): Candidate[] => {
    const after = lastSeen(blob.name)?.after;
    if (after?.kind === 'absent') return [];
    return [after?.kind === 'bytes' ? recorded(blob.name, after.hash) : stored(blob)];
  };
  const isUnexplained = ({ name }: Candidate): boolean => !isCreatedBySession(ledger, files.pathOf(name));

  const renames = new Map<string, string[]>();
  function pair(gone: Candidate[], allAdded: Candidate[]): void {
    const added = gone.length > 0 ? allAdded.filter(isUnexplained) : [];
    if (added.length === 0) return;
    for (const [to, from] of pairBySimilarity(contentsOf(repository, gone), contentsOf(repository, added))) {
      appendTo(renames, from, to);
      appendTo(renames, to, from);
    }
  }

  const dirty = [...files.dirty.files];
  const deleted = dirty.flatMap(([name, { head }]) =>
    head && !disk.has(files.pathOf(name)) ? unlessSeenToGo(head) : [],
  );
  // Git never knew a name that a file had only between two commits, as when a session made it.
  const vanished = pathsWrittenLately(ledger, files.git.root)
    .filter((path) => !existsSync(path))
    .flatMap((path) => nameWithin(files.git.root, path) ?? [])
    .filter(
      (name) =>
        !files.dirty.files.get(name)?.head && !repository.commits.some((commit) => commit.files.has(name)),
    )
    .flatMap((name) => {
      const { after, time = '' } = lastSeen(name) ?? {};
      return after?.kind === 'bytes' ? { ...recorded(name, after.hash), time: Date.parse(time) } : [];
    });
  const since = vanished.reduce((earliest, { time }) => Math.min(earliest, time), Infinity) - 1000;
  const committed = repository.commits.filter(({ time }) => time >= since).map((commit) => commit.files);
  const untracked = dirty.flatMap(([name, { head }]) =>
    head ? [] : { name, read: () => disk.read(files.pathOf(name)) },
  );
  // Apart, because a file that was renamed twice is both deleted under one name and vanished under another.
  pair(deleted, untracked);
  pair(vanished, [...addedIn(committed).map(stored), ...untracked]);
  // A stash keeps untracked files by themselves, so git sees no rename to one of them.
  for (const stash of repository.stashes) {
    const added = addedIn(stash).map(stored);
    pair(removedIn(stash).flatMap(unlessSeenToGo), added);
    pair(vanished, added);
  }
  return renames;
}

const changesIn = (lists: readonly FilesByName[]) => lists.flatMap((files) => [...files.values()].flat());

const addedIn = (lists: readonly FilesByName[]): Blob[] =>
  changesIn(lists).flatMap(({ from, to }) => (to && from.every((blob) => blob?.name !== to.name) ? to : []));

const removedIn = (lists: readonly FilesByName[]): Blob[] =>
  changesIn(lists).flatMap(({ from: [blob], to }) => (blob && !to ? blob : []));

function contentsOf({ blobs }: Repository, all: readonly Candidate[]): Map<string, Buffer> {
  const candidates = all.slice(0, MOST_FILES);
  blobs.fetch(candidates.map(({ blob }) => blob));
  const contents = new Map<string, Buffer>();
  let room = MOST_BYTES;
  for (const { name, read } of candidates) {
    const bytes = room > 0 ? bytesIn(read()) : undefined;
    if (bytes) contents.set(name, bytes);
    room -= bytes?.length ?? 0;
  }
  return contents;
}
