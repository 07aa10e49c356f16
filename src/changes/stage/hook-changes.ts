/** Judges what a commit's git hooks did. They may lay out our lines anew, but not add anybody else's. */
import { join } from 'node:path';
import { StoredBlobs } from '../../capture/checkouts/stored-blobs';
import { readAttributes } from '../../capture/folders/attributes';
import type { Rewrite } from '../../capture/staging/commit';
import type { Entries } from '../../capture/staging/index-copy';
import type { NewVersion } from '../../capture/staging/write-blobs';
import { bytesIn, bytesOrEmpty, changedMode, type FileState, type Known } from '../../model/file-state';
import { isBinary, withLf } from '../../text/lines';
import { mergeLines } from '../../text/merge';
import { Disk } from '../fate/disk';
import { isSameVersion, type Versions } from './file-plan';
import type { FullPlan } from './plan';
import { sharedChanges } from './shared-changes';

export interface HookChanges {
  /** The names of the files in which the commit got changes that were not taken. */
  swept: string[];
  /** Those that a hook rewrote just where something else is staged. */
  clashing: string[];
  /** What the index needs beyond the plan, so that it does not take the hooks' work back. */
  entries: Entries;
  merged: Map<string, NewVersion>;
}

const versionsIn = ({ takes }: FullPlan): Versions[] =>
  takes.flatMap((take) => (take.kind === 'lines' ? take.versions : []));

/** `isWrittenByOthers` tells the paths that somebody else has changed since the plan was made. */
export function judgeRewrites(
  plan: FullPlan,
  rewrites: readonly Rewrite[],
  isWrittenByOthers: (path: string) => boolean,
): HookChanges {
  const { git, takes, dirty } = plan;
  const [blobs, disk] = [new StoredBlobs(git), new Disk(git.rules)];
  const byName = new Map(versionsIn(plan).map((versions) => [versions.head.after.name, versions]));
  const whole = new Set(takes.flatMap((take) => (take.kind === 'whole' ? take.names : [])));
  const changes: HookChanges = { swept: [], clashing: [], entries: new Map(), merged: new Map() };
  for (const { name, committed, isSubmodule } of rewrites) {
    const [versions, path] = [byName.get(name), join(git.root, name)];
    const isSwept = versions
      ? holdsUntaken(versions, blobs.stateOf(committed), disk.read(path))
      : dirty.has(name) && !whole.has(name);
    if (isSwept || isSubmodule || isWrittenByOthers(path)) changes.swept.push(name);
    else if (!versions || versions.head.after.state.kind === 'absent')
      changes.entries.set(name, committed ?? null);
    else {
      const planned = versions.head.after;
      for (const { after: staged } of versions.index.filter(({ after }) => after.state.kind !== 'absent')) {
        if (isSameVersion(planned, staged)) changes.entries.set(name, committed ?? null);
        else {
          const state = mergedState(planned.state, staged.state, blobs.stateOf(committed));
          const needsFilters = readAttributes(git, [staged.name], ['filter'])[0]?.[0] === 'lfs';
          if (state) changes.merged.set(staged.name, { state, needsFilters });
          else changes.clashing.push(name);
        }
      }
    }
  }
  return changes;
}

function mergedState(
  planned: FileState,
  staged: FileState,
  committed: FileState,
): Known<FileState> | undefined {
  if (planned.kind !== 'bytes' || staged.kind !== 'bytes' || committed.kind !== 'bytes') return undefined;
  const bytes = mergeLines(planned.bytes, staged.bytes, committed.bytes);
  return bytes && { kind: 'bytes', bytes, mode: changedMode(planned.mode, committed.mode) ?? staged.mode };
}

function holdsUntaken(
  { head: { after: toCommit }, onDisk }: Versions,
  committed: FileState,
  onDiskNow: FileState,
): boolean {
  if (isSameVersion(toCommit, onDisk)) return false;
  if (committed.kind !== 'bytes' || toCommit.state.kind !== 'bytes') return true;
  const { mode, bytes } = toCommit.state;
  if (onDisk.state.kind === 'bytes' && changedMode(mode, onDisk.state.mode) && committed.mode !== mode)
    return true;
  if (bytesIn(onDisk.state)?.equals(bytes)) return false;
  const isWorkingFile = onDiskNow.kind === 'bytes' && withLf(onDiskNow.bytes).equals(withLf(committed.bytes));
  return (
    isWorkingFile ||
    isBinary(committed.bytes) ||
    sharedChanges(bytes, bytesOrEmpty(onDisk.state), committed.bytes).some(({ shared }) => shared > 0)
  );
}
