/** Reads blobs as git would write them to the disk, as far as that can be told without running its filters. */
import { ABSENT, type FileState, type UnknownReason } from '../../model/file-state';
import type { GitMark } from '../../model/watch';
import { Allowance, inBatches } from '../folders/allowance';
import type { Git } from '../folders/git';
import { filteredFiles } from '../folders/git-settings';
import { reasonNotToRead, storedState } from '../folders/stored-files';
import type { Blob } from './span-files';

export type BlobStates = (blob: Blob | undefined) => FileState;

/** What a caller with very many blobs can do to keep its time budget. */
interface Shortcuts {
  /** Contents that are in memory already. Git is not asked for a blob that is one of them. */
  atHand?: Buffer[];
  hasTime?: () => boolean;
}

/** For fewer blobs, loading `node:crypto` takes longer than asking git. */
const FEWEST_TO_HASH = 200;

function byBlobId(contents: Buffer[], ids: string[]): Map<string, Buffer> {
  if (ids.length < FEWEST_TO_HASH) return new Map();
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- Most hook runs never need it.
  const { createHash } = require('node:crypto') as typeof import('node:crypto');
  const algorithm = ids[0]?.length === 64 ? 'sha256' : 'sha1';
  const idOf = (bytes: Buffer): string =>
    createHash(algorithm).update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
  return new Map(contents.map((bytes) => [idOf(bytes), bytes]));
}

export function readBlobStates(
  git: Git,
  mark: GitMark,
  blobs: Blob[],
  { atHand = [], hasTime = () => true }: Shortcuts = {},
): BlobStates {
  const needed = [...new Set(blobs.map(({ id }) => id))];
  const read = byBlobId(hasTime() ? atHand : [], needed);
  const ids = hasTime() ? needed.filter((id) => !read.has(id)) : [];
  const answers =
    ids.length > 0
      ? git.lines(['cat-file', '--batch-check', '--buffer'], { input: `${ids.join('\n')}\n` })
      : [];
  const sizes = new Map(ids.map((id, at) => [id, Number(answers[at]?.split(' ')[2])]));
  const filtered = filteredFiles(git, mark.index ? [...new Set(blobs.map(({ name }) => name))] : []);
  const reasonAgainst = ({ name, id }: Blob): UnknownReason | undefined =>
    reasonNotToRead(git, name, sizes.get(id) ?? 0) ?? (filtered.has(name) ? 'not-captured' : undefined);
  const allowance = new Allowance(git.rules);
  const readable = new Set(blobs.filter((blob) => !reasonAgainst(blob)).map(({ id }) => id));
  const toRead = [...sizes].flatMap(([id, size]) =>
    readable.has(id) && size >= 0 && allowance.take(size) ? { id, size } : [],
  );
  for (const batch of inBatches(toRead))
    for (const [id, bytes] of git.blobs(hasTime() ? batch.map((blob) => blob.id) : [])) read.set(id, bytes);
  return (blob) => (blob ? storedState(reasonAgainst(blob) ?? read.get(blob.id), blob.mode, mark) : ABSENT);
}
