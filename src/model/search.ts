import type { SessionRecord } from './session';

/** A session that holds all the words, and the one of its texts that holds the most of them. */
export interface SearchResult {
  session: SessionRecord;
  /** A `request` is what the session asked of a subagent or a tool. Some agents report a subagent's prompt only so. */
  kind: 'prompt' | 'title' | 'path' | 'commit' | 'command' | 'request';
  /** The number of the text's turn in its session. Null if it belongs to none. */
  turn: number | null;
  /** A path, a title and a commit's hash are whole. Of any other text, it is one line around the match. */
  text: string;
}

export interface Found {
  /** The most recently active session first. */
  results: SearchResult[];
  more: boolean;
}

/** A session that is in both keeps the result that it has in `found`. */
export function withMoreResults(found: Found, others: readonly SearchResult[], limit: number): Found {
  const bySession = new Map([...others, ...found.results].map((result) => [result.session.id, result]));
  const results = [...bySession.values()].sort((a, b) =>
    b.session.lastActivity.localeCompare(a.session.lastActivity),
  );
  return { results: results.slice(0, limit), more: found.more || results.length > limit };
}
