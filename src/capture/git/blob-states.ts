/** Reads blobs as git would write them to the disk, as far as that can be told without running its filters. */
import { join } from 'node:path';
import { ABSENT, type FileMode, type FileState, stateWith, type UnknownReason } from '../../model/file-state';
import type { GitMark } from '../../model/watch';
import { Allowance } from '../folders/allowance';
import type { Git } from '../folders/git';
import { filteredFiles } from '../folders/git-settings';
import { holdsPrivateKey } from '../secrets';
import type { Blob } from './span-files';

const MODES: Record<string, FileMode> = { '100644': 'file', '100755': 'executable', '120000': 'symlink' };

export type BlobStates = (blob: Blob | undefined) => FileState;

export function readBlobStates(git: Git, mark: GitMark, blobs: Blob[]): BlobStates {
  const { rules } = git;
  const ids = [...new Set(blobs.map(({ id }) => id))];
  const answers =
    ids.length > 0 ? git.lines(['cat-file', '--batch-check'], { input: `${ids.join('\n')}\n` }) : [];
  const sizes = new Map(ids.map((id, at) => [id, Number(answers[at]?.split(' ')[2])]));
  const filtered = filteredFiles(git, mark.index ? [...new Set(blobs.map(({ name }) => name))] : []);
  const reasonAgainst = ({ name, id }: Blob): UnknownReason | undefined =>
    rules.withhold(join(git.root, name)) ??
    ((sizes.get(id) ?? 0) > rules.maxFileBytes
      ? 'too-large'
      : filtered.has(name)
        ? 'not-captured'
        : undefined);
  const allowance = new Allowance();
  const readable = new Set(blobs.filter((blob) => !reasonAgainst(blob)).map(({ id }) => id));
  const read = git.blobs(
    [...readable].filter((id) => (sizes.get(id) ?? -1) >= 0 && allowance.take(sizes.get(id) ?? 0)),
  );
  return (blob) => {
    if (!blob) return ABSENT;
    const bytes = read.get(blob.id);
    const contents =
      reasonAgainst(blob) ?? (bytes && holdsPrivateKey(bytes) ? 'excluded' : (bytes ?? 'not-captured'));
    return stateWith(contents, { mode: mark.modes.find((mode) => mode === MODES[blob.mode]) });
  };
}
