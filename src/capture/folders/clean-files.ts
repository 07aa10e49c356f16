/** Rebuilds from git's objects the bytes that were on disk for files that were clean when a call began. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { type FileState, stateWith, type UnknownReason } from '../../model/file-state';
import type { GitMark } from '../../model/watch';
import { withCrlf } from '../../text/lines';
import type { IndexEntry } from '../git/index-file';
import { readTail } from '../regular-file';
import { holdsPrivateKey } from '../secrets';
import type { Allowance } from './allowance';
import type { Git, TreeFile } from './git';
import { reasonNotToRead, storedState } from './stored-files';

export interface CleanFiles {
  sizeOf(name: string): number | undefined;
  /** What the files held on disk. Those that are not `readable` get no contents, and those not in the commit are left out. */
  read(names: string[], readable: ReadonlySet<string>): Map<string, FileState>;
}

/**
 * Those of the names that are in the commit which was checked out when the call began. None of them differed from it
 * then. `isSameScan` says that the watcher has vouched for the whole call, so that `HEAD` and the index are as they were.
 */
export function cleanFilesAmong(
  git: Git,
  mark: GitMark,
  folder: string,
  names: string[],
  { allowance, isSameScan }: { allowance: Allowance; isSameScan: boolean },
): CleanFiles {
  // Without a copy of the index we ask git's own, because files stay converted after the setting has been removed.
  const index = mark.index && join(folder, mark.index);
  const files = (isSameScan ? filesByIndex(git, names, index) : undefined) ?? git.tree(mark.head, names);
  let entries: Map<string, IndexEntry> | undefined;

  const stateOf = (name: string, { id, mode }: TreeFile, contents?: Buffer | UnknownReason): FileState => {
    const state = storedState(contents, mode, mark);
    if (state.kind !== 'bytes') return state;
    const entry = (entries ??= git.indexEntries([...files.keys()], id, index)).get(name);
    const size = entry?.id === id ? entry.size : undefined;
    return (mark.index ?? size) ? stateWith(asOnDisk(git, state.bytes, size), state) : state;
  };
  const read: CleanFiles['read'] = (some, readable) => {
    const wanted = some.flatMap((name) => {
      const file = files.get(name);
      if (!file) return [];
      const reason =
        reasonNotToRead(git, name, file.size) ??
        (readable.has(name) && allowance.take(file.size) ? undefined : ('not-captured' as const));
      return { name, file, reason };
    });
    const blobs = git.blobs(wanted.flatMap(({ file, reason }) => (reason ? [] : file.id)));
    return new Map(
      wanted.map(({ name, file, reason }) => [name, stateOf(name, file, reason ?? blobs.get(file.id))]),
    );
  };
  return { sizeOf: (name) => files.get(name)?.size, read };
}

/** A clean file's entry names the commit's blob, which spares a run of git. Its size is that on disk, or zero if not known. */
function filesByIndex(git: Git, names: string[], index?: string): Map<string, TreeFile> | undefined {
  const entries = git.entriesAtHand(names, index);
  if (!entries) return undefined;
  const files = new Map<string, TreeFile>();
  for (const name of names) {
    const entry = entries.get(name);
    if (entry && (entry.hasFlags || entry.size === 0)) return undefined;
    if (entry) files.set(name, entry);
  }
  return files;
}

/**
 * The blob as it was on disk: unchanged, as its LFS object, or with CRLF endings. `size` is the file's size on disk
 * according to the index, and tells which of these it was.
 */
function asOnDisk(git: Git, blob: Buffer, size: number | undefined): Buffer | UnknownReason {
  if (blob.length === size) return blob;
  if (size === undefined) return 'not-captured';
  if (size > git.rules.maxFileBytes) return 'too-large';
  const converted = lfsObject(git, blob, size) ?? withCrlf(blob);
  if (converted.length !== size) return 'not-captured';
  return holdsPrivateKey(converted) ? 'excluded' : converted;
}

export function lfsObject(git: Git, pointer: Buffer, size: number): Buffer | undefined {
  const id = /^version \S+git-lfs\S+\noid sha256:([0-9a-f]{64})\n/.exec(
    pointer.toString('latin1', 0, 200),
  )?.[1];
  const path = id && join(git.commonFolder, 'lfs', 'objects', id.slice(0, 2), id.slice(2, 4), id);
  return path && statSync(path, { throwIfNoEntry: false })?.size === size ? readTail(path, size) : undefined;
}
