/** The "after" of a call that may write anywhere. */
import { join } from 'node:path';
import { shortHash } from '../../text/short-hash';
import type { FoundChange } from '../watch-paths';
import type { FolderRules } from './area';
import { type FolderWatch, gapOf } from './begin';
import { type AreaChanges, compareArea, compareNewRepository, type Comparison } from './compare';
import { Git, isRepository } from './git';
import { isCopyOfSecret } from './secret-copies';
import { Allowance, bytesIn, isSameState, sideOf, type State, type Step } from './state';

/** `name` is now the absolute path. */
type Found = Step & { movedFrom?: string };

export function compareFolders(
  watch: FolderWatch,
  since: number,
  rules: FolderRules,
): { changes: FoundChange[]; gaps: string[] } {
  const gaps = [...watch.gaps];
  const comparison: Comparison = {
    gaps,
    rules,
    since,
    allowance: new Allowance(),
    secrets: [],
    compared: new Set(),
  };
  const found: Found[] = [];
  const watched = new Set(watch.areas.map(({ root }) => root));
  const pending: [string, () => AreaChanges][] = watch.areas
    .filter(({ root, worktree }) => !worktree || isRepository(root))
    .map((area) => [area.root, () => compareArea(area, comparison)]);

  for (const [root, compare] of pending) {
    try {
      const { steps, appeared } = compare();
      for (const step of steps) found.push({ ...step, name: join(root, step.name) });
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

  for (const step of found) withholdSecrets(step, comparison);
  pairRenames(found);
  const changes = found.map(({ name, before, after, ...rest }) => ({
    path: name,
    before: sideOf(before),
    after: sideOf(after),
    ...rest,
  }));
  return { changes, gaps };
}

/** A file that is a secret on one side is one on both, and so is a secret that was copied or moved to another name. */
function withholdSecrets(step: Step, { secrets }: Comparison): void {
  const bytes = bytesIn(step.after);
  const isCopy = bytes !== undefined && isCopyOfSecret(secrets, bytes, step.after?.fingerprint);
  if (!isCopy && step.before?.contents !== 'excluded' && step.after?.contents !== 'excluded') return;
  if (step.before) step.before = { ...step.before, contents: 'excluded' };
  if (step.after) step.after = { ...step.after, contents: 'excluded' };
}

/** A new file that is the very file, or has the very bytes, of one that went. Ambiguous pairs stay apart. */
function pairRenames(found: Found[]): void {
  const removed = new Map<string, Found[]>();
  const keysOf = (state: State): string[] => {
    const bytes = bytesIn(state);
    const byBytes = bytes?.length
      ? shortHash(`${bytes.length} ${bytes.toString('latin1', 0, 4096)}`)
      : undefined;
    return [state?.fingerprint, byBytes].filter((key) => key !== undefined);
  };
  for (const step of found.filter(({ after }) => !after)) {
    for (const key of keysOf(step.before)) removed.set(key, [...(removed.get(key) ?? []).slice(0, 8), step]);
  }
  const taken = new Set<Found>();
  for (const step of found.filter(({ before }) => !before)) {
    const isSource = (other: Found): boolean =>
      !taken.has(other) && other.gitOperation === step.gitOperation && isSameState(other.before, step.after);
    const [source] =
      keysOf(step.after)
        .map((key) => removed.get(key)?.filter(isSource) ?? [])
        .find((sources) => sources.length === 1) ?? [];
    if (!source) continue;
    taken.add(source);
    step.movedFrom = source.name;
  }
}
