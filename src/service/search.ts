import { mayBeCommit, sessionsInCommit } from '../changes/blame/search-commit';
import type { Fates } from '../changes/fate/fates';
import { findSessions } from '../ledger/search/find-sessions';
import { type Found, withMoreResults } from '../model/search';

export interface SearchApi {
  /** Looks in all workspaces, and in archived sessions too. The query is plain text. */
  search(query: string, limit: number): Found;
}

export function searchApi(fates: Fates): SearchApi {
  return {
    search(query, limit) {
      const found = findSessions(fates.ledger, query, limit);
      if (!mayBeCommit(query)) return found;
      const writers = fates.readFreshly(() => sessionsInCommit(fates, query));
      return withMoreResults(found, writers, limit);
    },
  };
}
