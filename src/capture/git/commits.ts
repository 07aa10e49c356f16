import type { Git } from '../folders/git';
import { linesIfAny } from './reflog';

export interface Commit {
  id: string;
  parents: string[];
  /** The author and the author's date, which a rebase, a cherry-pick and an amend all keep. */
  authorship: string;
  /** Both in seconds since 1970. */
  authoredAt: number;
  committedAt: number;
  message: string;
}

/** A call that makes or replays more commits than this has the rest counted as git's. */
const MOST_COMMITS = 5000;

/** `revisions` are ids or refs, and ids after a `^` whose history is left out. Missing ones are skipped. */
export function readCommits(git: Git, revisions: string[], options: string[] = []): Commit[] {
  if (revisions.length === 0) return [];
  const format = '--format=%H%n%P%n%ae%n%at%n%ct%n%B';
  const args = ['log', '-z', '--no-show-signature', '--ignore-missing', `-n${MOST_COMMITS}`, format];
  return git
    .records([...args, ...options, '--stdin'], { input: `${revisions.join('\n')}\n` })
    .map((record) => {
      const [id = '', parents = '', author = '', authoredAt = '', committedAt, ...message] =
        record.split('\n');
      return {
        id,
        parents: parents.split(' ').filter(Boolean),
        authorship: `${author} ${authoredAt}`,
        authoredAt: Number(authoredAt),
        committedAt: Number(committedAt),
        message: message.join('\n'),
      };
    });
}

export const readThese = (git: Git, ids: string[]): Commit[] => readCommits(git, ids, ['--no-walk=unsorted']);

/** Null if the two have no history in common. */
export function mergeBase(git: Git, a: string | null, b: string | null): string | null {
  return a === null || b === null ? null : (linesIfAny(git, ['merge-base', a, b])[0] ?? null);
}

/** The change from one commit to another. Null stands for an empty tree. */
export interface Span {
  from: string | null;
  to: string | null;
}

export const spanOf = ({ id, parents }: Commit): Span => ({ from: parents[0] ?? null, to: id });

export const reversed = ({ from, to }: Span): Span => ({ from: to, to: from });
