/** What file history and blame have in common: how a file is named, and how a change reads and opens. */
import { agentTitle } from '../../agents/connectors';
import { realPathOf } from '../../capture/real-path';
import type { AuthoredChange } from '../../changes/file-history';
import { openComparison } from '../diffs/open';
import { dotted, oneLine } from '../plain-text';
import { fullTime, OPERATIONS, originTitle } from '../wording';

/**
 * A file may be recorded under two paths: the hook resolves symlinks, and a producer's path is kept as it was given.
 */
export const spellingsOf = (path: string): string[] => [...new Set([path, realPathOf(path)])];

/** The session, its root and its agent, as in `Find the cause · in Fix the login test · Claude Code`. */
export function sessionOf({ origin, root }: AuthoredChange): string {
  if (!origin || !root) return 'Unattributed';
  const within = root.id !== origin.id && `in ${oneLine(root.title)}`;
  return dotted(oneLine(originTitle(origin)), within, agentTitle(root.source));
}

/** The call behind a change, as in `Bash · npm run fmt · observed`. */
export function callOf({ tool, operation, command, attribution, gitOperation }: AuthoredChange): string {
  return dotted(
    oneLine(tool ?? OPERATIONS[operation].word),
    command && oneLine(command),
    gitOperation && `git ${gitOperation}`,
    attribution !== 'exact' && attribution,
  );
}

export async function openChange(change: AuthoredChange): Promise<void> {
  const { path, movedFrom, origin, time } = change;
  const author = dotted(origin && originTitle(origin), fullTime(time));
  await openComparison({ path, previousPath: movedFrom, difference: change, author });
}
