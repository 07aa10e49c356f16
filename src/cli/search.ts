import type { Command } from 'commander';
import { describeMatch } from '../changes/search-wording';
import { pathWithin } from '../model/paths';
import type { SearchResult } from '../model/search';
import { wordsOf } from '../text/search-words';
import { parseLimit } from './listings/limit';
import { currentFolder, withService } from './machine';
import { type Cell, fitted, printHint, printJson, printTable, warn } from './output';
import { idCell, localDay, SHORT_ID, shortId } from './terminal/names';
import { columnsOf } from './terminal/width';

const USUAL_LIMIT = 20;
const DATE_LENGTH = 10;
/** The columns before a title or a match, with the gaps after them. */
const BEFORE_TEXT = SHORT_ID + 2 + DATE_LENGTH + 2;

export function addSearchCommand(program: Command): void {
  program
    .command('search')
    .description('find sessions by title, prompt, command, path or commit')
    .argument('<words...>', 'plain words, all of which the session must hold')
    .option('--limit <count>', 'list at most this many sessions', parseLimit, USUAL_LIMIT)
    .option('--json', 'print JSON')
    // People search for commands, as in `search git push --force`.
    .allowUnknownOption()
    .action((words: string[], { limit, json }: { limit: number; json?: true }) =>
      withService((api) => {
        const query = words.join(' ');
        const { results, more } = api.search(query, limit);
        if (json) printJson({ results: results.map(asJson) });
        else printResults(results, query);
        if (more) warn(`Older sessions match too. Add a word, or --limit ${limit * 5}.`);
      }),
    );
}

const asJson = ({ session, turn, text }: SearchResult): object => ({
  session: session.id,
  title: session.title,
  turn,
  text,
});

function printResults(results: readonly SearchResult[], query: string): void {
  const [first] = results;
  if (!first) {
    warn(wordsOf(query).length > 0 ? 'No session matches.' : 'Punctuation alone is not searched for.');
    return;
  }
  printTable(results.flatMap((result) => rowsOf(result, query)));
  if (process.stdout.isTTY) printHint(`log ${shortId(first.session.id)}`, 'to read a session');
}

function rowsOf(result: SearchResult, query: string): Cell[][] {
  const { id, title, lastActivity, edge, archived, cwd } = result.session;
  const notes = [edge === 'task_spawn' && 'subagent', archived && 'archived'].filter(Boolean).join(', ');
  const note = notes && ` (${notes})`;
  const shorten = (path: string): string =>
    pathWithin(currentFolder(), path) ?? (cwd === null ? undefined : pathWithin(cwd, path)) ?? path;
  const width = Math.max(columnsOf(process.stdout) - BEFORE_TEXT, 30);
  const match = describeMatch(result, query, shorten, width);
  const heading: Cell[] = [
    idCell(id),
    { text: localDay(lastActivity), style: 'dim' },
    { text: fitted(title, BEFORE_TEXT + note.length) + note, style: 'bold' },
  ];
  return match === '' ? [heading] : [heading, ['', '', fitted(match, BEFORE_TEXT)]];
}
