import type { SearchResult } from '../model/search';
import { excerptOf, wordsOf } from '../text/search-words';

/** Why a session was found, in at most `width` characters, as in `prompt 2: ran npm test`. Empty if its title says it all. */
export function describeMatch(
  { kind, turn, text, session }: SearchResult,
  query: string,
  shorten: (path: string) => string,
  width: number,
): string {
  if (text === session.title && text.length <= width) return '';
  const verb = {
    title: '',
    prompt: '',
    path: 'changed ',
    command: 'ran ',
    commit: 'commit ',
    request: 'asked ',
  }[kind];
  const label = `${turn === null ? '' : `prompt ${turn}: `}${verb}`;
  return label + excerptOf(kind === 'path' ? shorten(text) : text, wordsOf(query), width - label.length);
}
