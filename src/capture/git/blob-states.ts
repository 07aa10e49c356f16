/** Reads blobs as git would write them to the disk, as far as that can be told without running its filters. */
import { ABSENT, type FileState, type UnknownReason } from '../../model/file-state';
import type { GitMark } from '../../model/watch';
import { Allowance } from '../folders/allowance';
import type { Git } from '../folders/git';
import { filteredFiles } from '../folders/git-settings';
import { reasonNotToRead, storedState } from '../folders/stored-files';
import type { Blob } from './span-files';

export type BlobStates = (blob: Blob | undefined) => FileState;

export function readBlobStates(git: Git, mark: GitMark, blobs: Blob[]): BlobStates {
  const ids = [...new Set(blobs.map(({ id }) => id))];
  const answers =
    ids.length > 0 ? git.lines(['cat-file', '--batch-check'], { input: `${ids.join('\n')}\n` }) : [];
  const sizes = new Map(ids.map((id, at) => [id, Number(answers[at]?.split(' ')[2])]));
  const filtered = filteredFiles(git, mark.index ? [...new Set(blobs.map(({ name }) => name))] : []);
  const reasonAgainst = ({ name, id }: Blob): UnknownReason | undefined =>
    reasonNotToRead(git, name, sizes.get(id) ?? 0) ?? (filtered.has(name) ? 'not-captured' : undefined);
  const allowance = new Allowance();
  const readable = new Set(blobs.filter((blob) => !reasonAgainst(blob)).map(({ id }) => id));
  const read = git.blobs(
    [...readable].filter((id) => (sizes.get(id) ?? -1) >= 0 && allowance.take(sizes.get(id) ?? 0)),
  );
  return (blob) => (blob ? storedState(reasonAgainst(blob) ?? read.get(blob.id), blob.mode, mark) : ABSENT);
}
