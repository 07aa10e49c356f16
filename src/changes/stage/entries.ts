/** Stores a plan's contents in git, and gives the entries that change in the commit or in the index. */
import { readAttributes } from '../../capture/folders/attributes';
import type { GitWriter } from '../../capture/staging/git-writer';
import type { Entries } from '../../capture/staging/index-copy';
import { type NewVersion, writeBlobs } from '../../capture/staging/write-blobs';
import { ABSENT } from '../../model/file-state';
import { isSameVersion, type Target, updatesOf } from './file-plan';
import type { FullPlan } from './plan';

/** Files that go in whole are not among them. */
export function entriesOf(writer: GitWriter, { git, takes }: FullPlan, target: Target): Promise<Entries> {
  const changed = takes
    .filter((take) => take.kind === 'lines')
    .flatMap(({ versions, isIgnored }) =>
      updatesOf(versions, target).map((update) => ({ ...update, isIgnored })),
    )
    .filter(({ before, after }) => !isSameVersion(before, after));
  const names = changed.map(({ after }) => after.name);
  const filters = readAttributes(git, names, ['filter']);
  const versions = new Map<string, NewVersion>();
  for (const { before } of changed)
    if (before.state.kind !== 'absent') versions.set(before.name, { state: ABSENT, needsFilters: false });
  changed.forEach(({ isIgnored, after: { name, state } }, at) => {
    // An ignored file was compared as it is on the disk. Any other already has git's line endings.
    if (state.kind !== 'absent')
      versions.set(name, { state, needsFilters: isIgnored || filters[at]?.[0] === 'lfs' });
  });
  return writeBlobs(writer, versions);
}
