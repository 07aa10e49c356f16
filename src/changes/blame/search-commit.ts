/** Finds the sessions whose lines are in a commit. The index knows only the commits that agents made themselves. */
import { numberOfTurn } from '../../ledger/query/numbered-turns';
import { readSessionRecord, resolveSession } from '../../ledger/query/sessions';
import type { SearchResult } from '../../model/search';
import type { Fates } from '../fate/fates';
import { ifReadable } from '../fate/look';
import { authoredFiles, commitsNamed } from './commit-authors';

/** Shorter words are too often not meant as a hash, and each costs a run of git. */
export const mayBeCommit = (query: string): boolean => /^\s*[0-9a-f]{7,64}\s*$/i.test(query);

/** Looks in the repositories that the person has open. */
export function sessionsInCommit(fates: Fates, query: string): SearchResult[] {
  const { look, ledger } = fates;
  const start = query.trim().toLowerCase();
  const results = new Map<number, SearchResult>();
  for (const { top } of look.places.open) {
    // A branch may have such a name too.
    const commit = ifReadable(() => commitsNamed(look, top, [start]))?.find(({ id }) => id.startsWith(start));
    const [files = []] = (commit && ifReadable(() => authoredFiles(fates, top, [commit]))) ?? [];
    const edits = new Set(files.flatMap(({ lines }) => lines.map(({ author }) => author)));
    for (const { origin, turn } of [...edits].flatMap(({ receipts }) => receipts)) {
      const session = origin?.deletedAt === null ? resolveSession(ledger, origin.id) : undefined;
      if (!commit || session === undefined || results.has(session)) continue;
      results.set(session, {
        session: readSessionRecord(ledger, session),
        kind: 'commit',
        turn: numberOfTurn(ledger, session, turn),
        text: commit.id,
      });
    }
  }
  return [...results.values()];
}
