/** Takes the "after" of a call that may write anywhere, and returns what changed since `begin.ts` took the "before". */
import { join } from 'node:path';
import {
  bytesIn,
  type FileState,
  fingerprintIn,
  isExcluded,
  isSameState,
  unknownState,
} from '../../model/file-state';
import type { FolderWatch } from '../../model/watch';
import { shortHash } from '../../text/short-hash';
import type { FoundChange } from '../watch-paths';
import { Allowance } from './allowance';
import type { FolderRules } from './area';
import { gapOf } from './begin';
import { type AreaChanges, compareArea, compareNewRepository, type FolderComparison } from './compare';
import { Git, isRepository } from './git';
import { isCopyOfSecret } from './secret-copies';

export function compareFolders(
  watch: FolderWatch,
  since: number,
  rules: FolderRules,
): { changes: FoundChange[]; gaps: string[] } {
  const gaps = [...watch.gaps];
  const comparison: FolderComparison = {
    gaps,
    rules,
    since,
    allowance: new Allowance(),
    secrets: [],
    compared: new Set(),
  };
  const found: FoundChange[] = [];
  const watched = new Set(watch.areas.map(({ root }) => root));
  const pending: [string, () => AreaChanges][] = watch.areas
    .filter(({ root, worktree }) => !worktree || isRepository(root))
    .map((area) => [area.root, () => compareArea(area, comparison)]);

  for (const [root, compare] of pending) {
    try {
      const { changes, appeared } = compare();
      for (const { name, ...change } of changes) found.push({ path: join(root, name), ...change });
      for (const { name, ignored } of appeared) {
        const path = join(root, name);
        if (watched.has(path) || (watch.skipsWorktrees && new Git(path, rules).isLinkedWorktree)) continue;
        watched.add(path);
        pending.push([path, () => compareNewRepository(path, ignored, comparison)]);
      }
    } catch (error) {
      gaps.push(gapOf(error, root));
    }
  }

  for (const change of found) withholdSecrets(change, comparison);
  pairRenames(found);
  return { changes: found, gaps };
}

/** Withholds both sides of a change if either side is a secret, or if the file is a copied or moved secret. */
function withholdSecrets(change: FoundChange, { secrets }: FolderComparison): void {
  const bytes = bytesIn(change.after);
  const isCopy = bytes !== undefined && isCopyOfSecret(secrets, bytes, fingerprintIn(change.after));
  if (!isCopy && !isExcluded(change.before) && !isExcluded(change.after)) return;
  if (change.before.kind !== 'absent') change.before = unknownState('excluded', change.before);
  if (change.after.kind !== 'absent') change.after = unknownState('excluded', change.after);
}

/**
 * Sets `movedFrom` on each new file that has the fingerprint or the bytes of a removed file. If several removed files
 * match, none is chosen.
 */
function pairRenames(found: FoundChange[]): void {
  const removed = new Map<string, FoundChange[]>();
  const keysOf = (state: FileState): string[] => {
    const bytes = bytesIn(state);
    const byBytes = bytes?.length
      ? shortHash(`${bytes.length} ${bytes.toString('latin1', 0, 4096)}`)
      : undefined;
    return [fingerprintIn(state), byBytes].filter((key) => key !== undefined);
  };
  for (const change of found.filter(({ after }) => after.kind === 'absent')) {
    for (const key of keysOf(change.before))
      removed.set(key, [...(removed.get(key) ?? []).slice(0, 8), change]);
  }
  const taken = new Set<FoundChange>();
  for (const change of found.filter(({ before }) => before.kind === 'absent')) {
    const isSource = (other: FoundChange): boolean =>
      !taken.has(other) &&
      other.gitOperation === change.gitOperation &&
      isSameState(other.before, change.after);
    const [source] =
      keysOf(change.after)
        .map((key) => removed.get(key)?.filter(isSource) ?? [])
        .find((sources) => sources.length === 1) ?? [];
    if (!source) continue;
    taken.add(source);
    change.movedFrom = source.path;
  }
}
