/** Stores versions of files as git objects. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type FileState, GIT_MODES, type Known } from '../../model/file-state';
import type { GitWriter } from './git-writer';
import type { Entries } from './index-copy';

export interface NewVersion {
  state: Known<FileState>;
  /** The bytes are not yet in git's form, and go through the file's filters, such as Git LFS. */
  needsFilters: boolean;
}

export async function writeBlobs(
  git: GitWriter,
  versions: ReadonlyMap<string, NewVersion>,
): Promise<Entries> {
  const entries: Entries = new Map();
  const plain: { name: string; mode: string; file: string }[] = [];
  for (const [name, { state, needsFilters }] of versions) {
    if (state.kind === 'absent') {
      entries.set(name, null);
      continue;
    }
    const mode = GIT_MODES[state.mode ?? 'file'];
    if (needsFilters && state.mode !== 'symlink') {
      const id = await git.run(['hash-object', '-w', '--stdin', `--path=${name}`], { input: state.bytes });
      entries.set(name, { mode, id: id.trim() });
    } else {
      // Through files, so that one run of git stores them all.
      const file = join(git.scratch, `blob-${plain.length}`);
      writeFileSync(file, state.bytes);
      plain.push({ name, mode, file });
    }
  }
  if (plain.length === 0) return entries;
  const input = plain
    .map(({ file }) => `"${file.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"\n`)
    .join('');
  const ids = (await git.run(['hash-object', '-w', '--no-filters', '--stdin-paths'], { input })).split('\n');
  plain.forEach(({ name, mode }, at) => entries.set(name, { mode, id: ids[at] ?? '' }));
  return entries;
}
