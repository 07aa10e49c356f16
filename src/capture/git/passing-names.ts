/**
 * Names that git knows a file by, but that were on the disk at neither end of the call: git brought a file that the
 * call then renamed, or took one that had been renamed without a commit.
 */
import { join } from 'node:path';
import { ABSENT, type FileState } from '../../model/file-state';
import { pairBySimilarity } from '../../text/similarity';
import type { AreaChange } from '../folders/area';
import { diskFileFinder } from '../folders/disk-file';
import type { Git } from '../folders/git';
import { readBlobStates } from './blob-states';
import { bytesBy, MOST_STRAYS, netChanges, type SourceFiles } from './changed-files';
import type { TimedMark } from './state';

export interface UnderGitsNames {
  /** The call's renames to git's names. */
  first: AreaChange[];
  /** The call's changes, with git's name for each such file. */
  changes: AreaChange[];
  /** The call's renames away from git's names. */
  last: AreaChange[];
}

const renamed = (from: string, to: string, state: FileState): AreaChange[] => [
  { name: from, before: state, after: ABSENT },
  { name: to, before: ABSENT, after: state },
];

export function underGitsNames(
  git: Git,
  mark: TimedMark,
  sources: SourceFiles[],
  found: AreaChange[],
): UnderGitsNames {
  const known = netChanges(sources.flat());
  if (known.size === 0) return { first: [], changes: found, last: [] };
  const strangers = found.filter(({ name }) => !known.has(name));
  const changed = new Set(found.map(({ name }) => name));
  const stat = diskFileFinder();
  const passing = [...known].filter(([name]) => !changed.has(name));

  /** Pairs the files that are there only on one side with git's files that are there only on the same side. */
  const namesAt = (side: 'before' | 'after'): Map<AreaChange, string> => {
    const files = strangers.filter((file) => file[side === 'after' ? 'before' : 'after'].kind === 'absent');
    const blobs = (files.length > 0 ? passing : [])
      .flatMap(([, { from, to }]) => (side === 'after' ? !from && to : !to && from) || [])
      .filter(({ name }) => !stat(join(git.root, name)))
      .slice(0, MOST_STRAYS);
    if (blobs.length === 0) return new Map();
    const pairs = pairBySimilarity(
      bytesBy(blobs, readBlobStates(git, mark, blobs)),
      bytesBy(files, (file) => file[side]),
    );
    return new Map([...pairs].map(([file, { name }]) => [file, name]));
  };

  const [taken, brought] = [namesAt('before'), namesAt('after')];
  return {
    first: [...taken].flatMap(([file, name]) => renamed(file.name, name, file.before)),
    changes: found.map((file) => ({ ...file, name: taken.get(file) ?? brought.get(file) ?? file.name })),
    last: [...brought].flatMap(([file, name]) => renamed(name, file.name, file.after)),
  };
}
