/** Takes the "after" of a call that may write anywhere, and returns what changed since `begin.ts` took the "before". */
import { join } from 'node:path';
import { bytesIn, fingerprintIn, isExcluded, unknownState } from '../../model/file-state';
import type { FolderWatch } from '../../model/watch';
import { isRepository } from '../checkouts/locate';
import { pairRenames } from '../renames';
import type { FoundChange } from '../watch-paths';
import { Allowance } from './allowance';
import type { FolderRules } from './area';
import { markArrivals } from './arrivals';
import { gapOf } from './begin';
import { type AreaChanges, compareArea, compareNewRepository } from './compare';
import type { FolderComparison } from './comparison';
import { Git } from './git';
import { workLostWith } from './removed-worktree';
import { mayBeCopyOfLost, SecretFiles } from './secret-copies';
import { transferredAmong } from './transferred-files';

export function compareFolders(
  watch: FolderWatch,
  since: number,
  rules: FolderRules,
  allowance = new Allowance(rules),
): { changes: FoundChange[] } & Pick<FolderComparison, 'gaps' | 'commits'> {
  const gaps = [...watch.gaps];
  const comparison: FolderComparison = {
    gaps,
    rules,
    since,
    allowance,
    secrets: new SecretFiles(),
    compared: new Set(),
    stats: new Map(),
    commits: new Map(),
  };
  const found: FoundChange[] = [];
  const watched = new Set(watch.areas.map(({ root }) => root));
  const pending: [string, () => AreaChanges][] = watch.areas.map((area) => [
    area.root,
    () =>
      area.worktree && !isRepository(area.root)
        ? workLostWith(area, watch.areas, comparison)
        : compareArea(area, comparison),
  ]);
  for (const root of new Set(watch.newWorktrees?.filter(isRepository))) {
    watched.add(root);
    pending.push([root, () => compareNewRepository(root, { ignored: [] }, comparison)]);
  }

  for (const [root, compare] of pending) {
    try {
      const { changes, appeared } = compare();
      for (const { name, ...change } of changes) found.push({ path: join(root, name), ...change });
      for (const { name, ...leftOut } of appeared) {
        const path = join(root, name);
        if (watched.has(path) || (watch.skipsWorktrees && new Git(path, rules).isLinkedWorktree)) continue;
        watched.add(path);
        pending.push([path, () => compareNewRepository(path, leftOut, comparison)]);
      }
    } catch (error) {
      gaps.push(gapOf(error, root));
    }
  }

  withholdSecrets(found, comparison);
  // A file that is known to come from elsewhere is no rename, however like a removed file it is.
  const transferred = transferredAmong(found, watch.transfers);
  for (const change of transferred) change.arrived = true;
  pairRenames(found.filter((change) => !transferred.has(change)));
  markArrivals(found, comparison);
  for (const change of found) notePermissions(change, comparison);
  return { changes: found, gaps, commits: comparison.commits };
}

/** Withholds every side of a file if one of them is a secret, or if the file is a copied or moved secret. */
function withholdSecrets(changes: FoundChange[], { secrets, stats }: FolderComparison): void {
  const lostSizes = new Set(
    changes.flatMap(({ path, before }) => (isExcluded(before) ? (stats.get(path)?.before?.size ?? []) : [])),
  );
  const holdsSecret = (change: FoundChange): boolean => {
    if (isExcluded(change.before) || isExcluded(change.after)) return true;
    // A removed file may have been moved to a secret's name.
    const side = change.after.kind === 'absent' ? 'before' : 'after';
    const bytes = bytesIn(change[side]);
    if (!bytes) return false;
    return (
      (change.before.kind === 'absent' && mayBeCopyOfLost(lostSizes, bytes.length)) ||
      secrets.hasCopy(bytes, fingerprintIn(change[side])) ||
      secrets.hasMoved(change.path, stats.get(change.path)?.[side]?.identity)
    );
  };
  // A file has several changes when a git operation is among them.
  const withheld = new Set(changes.filter(holdsSecret).map(({ path }) => path));
  for (const change of changes.filter(({ path }) => withheld.has(path))) {
    if (change.before.kind !== 'absent') change.before = unknownState('excluded', change.before);
    if (change.after.kind !== 'absent') change.after = unknownState('excluded', change.after);
  }
}

/** Git does not keep permissions, so they are known only for a file that we looked at before the call. */
function notePermissions(change: FoundChange, { stats }: FolderComparison): void {
  const permissions = stats.get(change.path)?.before?.permissions;
  if (change.before.kind !== 'absent' && permissions !== undefined) change.permissions = permissions;
}
