/** The checkouts that a call's events name, with the branch that each is on and the commits that the call made. */
import { dirname } from 'node:path';
import type { Call } from '../agents/kit/signal';
import { checkoutFinder } from '../capture/checkouts/locate';
import type { FoundChange } from '../capture/watch-paths';
import type { SeenCheckout } from '../model/checkout';
import type { OpenCall } from '../model/open-call';

/** The linked worktrees that a call watches. They are noted at its start, because it may remove them. */
export function worktreesAtStart({ watch }: OpenCall, home: string): SeenCheckout[] | undefined {
  const areas = watch?.kind === 'folders' ? watch.areas : [];
  return checkoutsOf(
    areas.filter(({ worktree }) => worktree).map(({ root }) => root),
    home,
  );
}

/** The checkouts in which the call changed files or committed. `commits` are by the checkout's top. */
export function checkoutsAtEnd(
  changes: readonly FoundChange[],
  commits: ReadonlyMap<string, string[]> | undefined,
  home: string,
): SeenCheckout[] | undefined {
  const folders = [...changes.map(({ path }) => dirname(path)), ...(commits?.keys() ?? [])];
  return checkoutsOf(folders, home)?.map((checkout) => ({
    ...checkout,
    commits: commits?.get(checkout.top),
  }));
}

/**
 * The person may commit while an agent's tests run, and git does not say who did. So a commit is the call's only if
 * its tool or its command speaks of git or of committing, or if the command is not known.
 */
export function mayCommit({ tool, watch }: OpenCall, reported: Call | undefined): boolean {
  if (watch?.kind !== 'folders' || watch.words?.onlyReads) return false;
  const words = reported?.kind === 'other' ? tool : reported?.kind === 'shell' ? reported.command : undefined;
  return words === undefined || /commit|\bgit\b/i.test(words);
}

function checkoutsOf(folders: readonly string[], home: string): SeenCheckout[] | undefined {
  const find = checkoutFinder(home);
  const checkouts = [...new Set(folders.flatMap((folder) => find(folder) ?? []))];
  return checkouts.length > 0 ? checkouts : undefined;
}
