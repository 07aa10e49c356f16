/**
 * Linux reports no write through `mmap`, or through a hard link outside the checkout. So a file that the watcher took for
 * clean at a call's start may have held someone else's work, which reverting the call would destroy.
 */
import { lstatSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { unknownState } from '../../model/file-state';
import type { GitMark } from '../../model/watch';
import type { AreaChange } from '../folders/area';
import type { FolderComparison } from '../folders/comparison';
import { type DiskFile, isSettled, tickAt } from '../folders/disk-file';

/** Leaves out what was written before the call. Where that cannot be told, the change's "before" becomes unknown. */
export function withoutUnreportedWrites(
  root: string,
  { scannedAt }: GitMark,
  changes: AreaChange[],
  { since, stats, rules }: FolderComparison,
): AreaChange[] {
  if (scannedAt === undefined) return changes;
  const namesSeen = new Map<string | undefined, number>();
  for (const { after } of stats.values())
    if (after?.links) namesSeen.set(after.identity, (namesSeen.get(after.identity) ?? 0) + 1);
  const hasUnseenName = ({ links = 0, identity }: DiskFile): boolean =>
    links > (namesSeen.get(identity) ?? 0);

  const doubted = new Map<AreaChange, AreaChange[]>();
  for (const change of changes) {
    const path = join(root, change.name);
    const { before: copied, after: file } = stats.get(path) ?? {};
    if (copied || !file || change.before.kind === 'absent') continue;
    // Such a write goes to a file that was there at the scan, and comes after the scan.
    const tick = tickAt(file.changedAt);
    if ((file.bornAt ?? 0) > scannedAt + tick || file.changedAt < scannedAt - tick) continue;
    const isEarlier = isSettled(file, since);
    if (isEarlier && !mayHaveBeenMoved(dirname(path), root, since)) doubted.set(change, []);
    else if (isEarlier || hasUnseenName(file))
      doubted.set(change, [
        { ...change, before: unknownState('not-captured', { mode: change.before.mode }) },
      ]);
  }
  if (doubted.size === 0) return changes;
  rules.watcher?.tell(root, {
    kind: 'obstacle',
    reason: 'its files may be written unseen, through a hard link or mmap',
  });
  return changes.flatMap((change) => doubted.get(change) ?? change);
}

/** Moving a folder leaves the times of its files alone, but changes its own and those of the folder that it goes to. */
function mayHaveBeenMoved(folder: string, root: string, since: number): boolean {
  const hasChanged = (path: string): boolean => {
    const time = lstatSync(path, { throwIfNoEntry: false })?.ctimeMs ?? Infinity;
    return time >= since - tickAt(time);
  };
  for (let each = folder; each.length >= root.length; each = dirname(each))
    if (hasChanged(each) && hasChanged(dirname(each))) return true;
  return false;
}
