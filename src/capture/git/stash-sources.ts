/** The stashes that a call made, removed or left in place, as sources. */
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Certainty } from '../../text/brought-lines';
import { tickAt } from '../folders/disk-file';
import type { Git } from '../folders/git';
import { type Commit, readThese, reversed } from './commits';
import { linesIfAny } from './reflog';
import type { Source } from './source';
import { stashesOf, type TimedMark, writtenAt } from './state';

/** Older stashes are not looked for in a call's changes. */
const MOST_STASHES = 50;

export function stashSources(
  git: Git,
  mark: TimedMark,
  hasChanges: boolean,
): Record<'pushed' | 'gone' | 'kept', Source[]> {
  const now = stashesOf(git);
  const earlier =
    mark.stashes ?? (mark.stash === null ? [] : [...now.slice(0, now.indexOf(mark.stash) + 1), mark.stash]);
  const [isThere, wasThere] = [new Set(now), new Set(earlier)];
  const newestFirst = (ids: string[]): Commit[] => readThese(git, ids.slice(-MOST_STASHES).reverse());
  const gone = newestFirst(earlier.filter((id) => !isThere.has(id)));
  const present = hasChanges || gone.length > 0 ? newestFirst(now) : [];
  const sourceOf = ({ id, parents: [base = '', , untracked] }: Commit, certainty: Certainty): Source => ({
    operation: 'stash',
    certainty,
    spans: [{ from: base, to: id }, ...(untracked ? [{ from: null, to: untracked }] : [])],
  });
  const takenOut = (source: Source): Source => ({ ...source, spans: source.spans.map(reversed).reverse() });
  const kept = present.filter(({ id }) => wasThere.has(id)).map((stash) => sourceOf(stash, 'possible'));
  return {
    pushed: present
      .filter(({ id }) => !wasThere.has(id))
      .map((stash) => takenOut(sourceOf(stash, 'certain')))
      .reverse(),
    gone: gone.map((stash) =>
      mayHaveGoneElsewhere(git, mark, stash)
        ? sourceOf(stash, 'likely')
        : { ...sourceOf(stash, 'certain'), kind: 'dropped' },
    ),
    kept: [...kept, ...kept.map(takenOut)],
  };
}

/** All worktrees share the stashes. One may have been another's own, or been popped there, which writes its index. */
function mayHaveGoneElsewhere(git: Git, { since }: TimedMark, { message }: Commit): boolean {
  const linked = join(git.commonFolder, 'worktrees');
  if (!existsSync(linked)) return false;
  const others = [git.commonFolder, ...readdirSync(linked).map((name) => join(linked, name))].filter(
    (folder) => folder !== git.folder,
  );
  const isBusy = (folder: string): boolean => {
    const written = writtenAt(folder, 'index');
    return written >= since - tickAt(written);
  };
  if (others.some(isBusy)) return true;
  const [branch = '(no branch)'] = linesIfAny(git, ['symbolic-ref', '-q', '--short', 'HEAD']);
  return /^(?:WIP on|On) ([^:]+):/.exec(message)?.[1] !== branch;
}
