import type { StoreContext } from '../ledger/database/store-context';
import { findSessions } from '../ledger/search/find-sessions';
import type { Found } from '../model/search';

export interface SearchApi {
  /** Looks in all workspaces, and in archived sessions too. The query is plain text. */
  search(query: string, limit: number): Found;
}

export function searchApi({ ledger }: StoreContext): SearchApi {
  return { search: (query, limit) => findSessions(ledger, query, limit) };
}
