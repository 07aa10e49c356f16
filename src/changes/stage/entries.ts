/** Stores a plan's contents in git, and gives the entries that change in the commit or in the index. */
import { readAttributes } from '../../capture/folders/attributes';
import type { GitWriter } from '../../capture/staging/git-writer';
import type { Entries } from '../../capture/staging/index-copy';
import { type NewVersion, writeBlobs } from '../../capture/staging/write-blobs';
import { ABSENT } from '../../model/file-state';
import type { FullPlan } from './plan';
import { isSameVersion } from './plan-lines';

/** Files that go in whole are not among them. */
export function entriesOf(
  writer: GitWriter,
  { git, takes }: FullPlan,
  before: 'head' | 'index',
  after: 'toCommit' | 'toStage',
): Promise<Entries> {
  const changed = takes
    .filter((take) => take.kind === 'lines')
    .filter(({ versions }) => !isSameVersion(versions[before], versions[after]));
  const names = changed.map(({ versions }) => versions[after].name);
  const filters = readAttributes(git, names, ['filter']);
  const versions = new Map<string, NewVersion>();
  for (const { name, state } of changed.map((take) => take.versions[before]))
    if (state.kind !== 'absent') versions.set(name, { state: ABSENT, needsFilters: false });
  changed.forEach(({ isIgnored, versions: { [after]: version } }, at) => {
    // An ignored file was compared as it is on the disk. Any other already has git's line endings.
    const needsFilters = isIgnored || filters[at]?.[0] === 'lfs';
    if (version.state.kind !== 'absent') versions.set(version.name, { state: version.state, needsFilters });
  });
  return writeBlobs(writer, versions);
}
