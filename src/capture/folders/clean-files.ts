/** Rebuilds from git's objects the bytes that were on disk for files that were clean when a call began. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { type FileState, stateWith, type UnknownReason } from '../../model/file-state';
import type { GitMark } from '../../model/watch';
import { withCrlf } from '../../text/lines';
import { readTail } from '../regular-file';
import { holdsPrivateKey } from '../secrets';
import { Allowance } from './allowance';
import type { Git, TreeFile } from './git';
import { reasonNotToRead, storedState } from './stored-files';

/** The given files of a commit as git stores them, which is not always how it writes them to disk. */
export function readTreeFiles(
  git: Git,
  files: Map<string, TreeFile>,
  mark: GitMark,
  allowance: Allowance,
): Map<string, FileState> {
  const reasons = new Map<string, UnknownReason | undefined>();
  for (const [name, { size }] of files)
    reasons.set(
      name,
      reasonNotToRead(git, name, size) ?? (allowance.take(size) ? undefined : 'not-captured'),
    );
  const blobs = git.blobs([...files].flatMap(([name, { id }]) => (reasons.get(name) ? [] : id)));
  return new Map(
    [...files].map(([name, { id, mode }]) => [
      name,
      storedState(reasons.get(name) ?? blobs.get(id), mode, mark),
    ]),
  );
}

/** What these files held on disk when the call began. A name that is not in that moment's commit is left out. */
export function recoverCleanFiles(
  git: Git,
  mark: GitMark,
  folder: string,
  names: string[],
  allowance: Allowance,
): Map<string, FileState> {
  const files = git.tree(mark.head, names);
  const states = readTreeFiles(git, files, mark, allowance);
  if (states.size === 0) return states;
  // Without a copy of the index we ask git's own, because files stay converted after the setting has been removed.
  const entries = git.indexEntries([...states.keys()], mark.index && join(folder, mark.index));
  for (const [name, state] of states) {
    const entry = entries.get(name);
    const size = entry?.id === files.get(name)?.id ? entry?.size : undefined;
    if (state.kind === 'bytes' && (mark.index ?? size))
      states.set(name, stateWith(asOnDisk(git, state.bytes, size), state));
  }
  return states;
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
