/** Which commits hold a trail's lines. */
import { once } from '../../model/maps';
import type { Receipt } from '../../model/receipt';
import { type ChangedLine, pieceOfLine } from '../lines/owned-diff';
import type { Survey } from './survey';
import { idOfLine, type TrailLine, type TrailLines } from './trail-lines';

export interface CommittedLines {
  /** Oldest first. */
  commits: string[];
  committed: TrailLine[];
  /** What an agent's own call committed, and no remote branch has. */
  unpushed: TrailLine[];
}

interface LineFacts {
  line: TrailLine;
  firstTime: number;
  isByAgent: boolean;
  isReachable: boolean;
  isPushed: boolean;
}

/** `earliestTime` gives the first date that a commit with a receipt's change can have. */
export function committedLines(
  commits: Survey['commits'],
  own: TrailLines,
  earliestTime: (receipt: Receipt) => number,
): CommittedLines {
  const ids = new Set<string>();
  const facts = new Map<string, LineFacts>();
  for (const { commit, lines } of commits) {
    const isOlder = ({ piece }: ChangedLine): boolean =>
      piece !== undefined && earliestTime(piece.edit.receipts[0]) <= commit.time;
    for (const line of own.among(lines.flatMap(withEarlierWriters).filter(isOlder))) {
      const known = once(facts, idOfLine(line), () => ({
        line,
        firstTime: commit.time,
        isByAgent: false,
        isReachable: false,
        isPushed: false,
      }));
      // What the person had committed does not wait again because an agent squashed it.
      known.isByAgent ||= commit.isByAgent && commit.time === known.firstTime;
      known.isReachable ||= commit.isReachable;
      known.isPushed ||= commit.isPushed;
      if (commit.isReachable) ids.add(commit.id);
    }
  }
  const reachable = [...facts.values()].filter(({ isReachable }) => isReachable);
  return {
    commits: [...ids],
    committed: reachable.map(({ line }) => line),
    unpushed: reachable.filter(({ isByAgent, isPushed }) => isByAgent && !isPushed).map(({ line }) => line),
  };
}

/** A commit does not say which writing of a line it holds, if the line left the file and was written again. */
function withEarlierWriters(change: ChangedLine): ChangedLine[] {
  const changes = [change];
  if (change.kind === 'added' && change.piece)
    for (let line = change.line.earlier; line; line = line.earlier)
      changes.push({ ...change, piece: pieceOfLine(line) });
  return changes;
}
