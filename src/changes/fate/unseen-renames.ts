/** The renames that no call saw and no commit shows yet, found as git finds them: a file is gone, and a new one is like it. */
import { existsSync } from 'node:fs';
import { readContent } from '../../ledger/contents/contents';
import type { Ledger } from '../../ledger/database/ledger';
import { isCreatedBySession, latestReceiptAt, pathsWrittenLately } from '../../ledger/query/path-receipts';
import { bytesIn, type FileState } from '../../model/file-state';
import { appendTo } from '../../model/maps';
import { nameWithin } from '../../model/paths';
import { pairBySimilarity } from '../../text/similarity';
import { unlessDamaged } from '../lines/diff-cache';
import type { Disk } from './disk';
import type { Repository } from './repository';
import type { WorkingFiles } from './working-files';

/** On either side. Git gives up at the same number. */
const MOST_FILES = 1000;
const MOST_BYTES = 32 * 1024 * 1024;

type Candidate = [name: string, read: () => FileState];

/** Each name with the other names of its file. */
export function unseenRenames(
  ledger: Ledger,
  files: WorkingFiles,
  repository: Repository,
  disk: Disk,
): Map<string, string[]> {
  const isOnDisk = (name: string): boolean => disk.has(files.pathOf(name));
  const lastSeen = (name: string) => latestReceiptAt(ledger, files.pathOf(name));
  const dirty = [...files.dirty.files];
  const deleted = dirty
    .filter(([name, { head }]) => head && !isOnDisk(name) && lastSeen(name)?.after.kind !== 'absent')
    .slice(0, MOST_FILES);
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
      return after?.kind === 'bytes' ? { name, hash: after.hash, time: Date.parse(time) } : [];
    });
  const renames = new Map<string, string[]>();
  if (deleted.length + vanished.length === 0) return renames;

  const isUnexplained = (name: string): boolean => !isCreatedBySession(ledger, files.pathOf(name));
  const since = vanished.reduce((earliest, { time }) => Math.min(earliest, time), Infinity) - 1000;
  const committed = repository.commits
    .filter(({ time }) => time >= since)
    .flatMap((commit) => [...commit.files.values()].flat())
    .flatMap(({ from, to }) =>
      to && from.every((blob) => blob?.name !== to.name) && isUnexplained(to.name) ? to : [],
    )
    .slice(0, MOST_FILES);
  const untracked = dirty.filter(([name, { head }]) => !head && isUnexplained(name));
  if (committed.length + untracked.length === 0) return renames;

  repository.blobs.fetch([...deleted.map(([, { head }]) => head), ...committed]);
  const recorded = (hash: string): FileState =>
    unlessDamaged<FileState>(() => ({ kind: 'bytes', bytes: readContent(ledger, hash) }), { kind: 'absent' });
  const gone: Candidate[] = [
    ...deleted.map(([name, { head }]): Candidate => {
      const after = lastSeen(name)?.after;
      return [name, () => (after?.kind === 'bytes' ? recorded(after.hash) : repository.blobs.stateOf(head))];
    }),
    ...vanished.map(({ name, hash }): Candidate => [name, () => recorded(hash)]),
  ];
  const added: Candidate[] = [
    ...committed.map((blob): Candidate => [blob.name, () => repository.blobs.stateOf(blob)]),
    ...untracked.map(([name]): Candidate => [name, () => disk.read(files.pathOf(name))]),
  ];
  for (const [to, from] of pairBySimilarity(contentsOf(gone), contentsOf(added))) {
    appendTo(renames, from, to);
    appendTo(renames, to, from);
  }
  return renames;
}

function contentsOf(candidates: readonly Candidate[]): Map<string, Buffer> {
  const contents = new Map<string, Buffer>();
  let room = MOST_BYTES;
  for (const [name, read] of candidates.slice(0, MOST_FILES)) {
    const bytes = room > 0 ? bytesIn(read()) : undefined;
    if (bytes) contents.set(name, bytes);
    room -= bytes?.length ?? 0;
  }
  return contents;
}
