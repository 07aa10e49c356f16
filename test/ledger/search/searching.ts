import assert from 'node:assert/strict';
import { updateSearchIndex } from '../../../src/ledger/search/indexing';
import type { Story } from '../story';

export const indexAll = (s: Story) => updateSearchIndex(s.context.ledger, Infinity, 0);

/** One line per result, such as `a prompt 2: Fix it`. The answer must be the same before and after indexing. */
export function found(s: Story, query: string, limit = 50): string[] {
  const ask = () =>
    s.api
      .search(query, limit)
      .results.map(({ session, kind, turn, text }) => `${session.nativeId} ${kind} ${turn}: ${text}`);
  const before = ask();
  indexAll(s);
  assert.deepEqual(ask(), before, `"${query}" has another answer from the index`);
  return before;
}

export const whoHas = (s: Story, query: string, limit?: number) =>
  found(s, query, limit).map((line) => line.split(' ')[0]);
