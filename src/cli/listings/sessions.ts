import type { Command } from 'commander';
import type { Api } from '../../service/api';
import { currentCheckout, currentFolder, withService } from '../machine';
import { print, printHint, printJson, warn } from '../output';
import { SESSION_HELP, sessionNamed } from '../sessions';
import { shortId } from '../terminal/names';
import { parseLimit } from './limit';
import { type Lineage, lineagesOf, matches, type SessionFilter, withSessionFilter } from './session-filter';
import { printFolded, printForPipe, printTrees } from './session-list';

const RECENT_SESSIONS = 10;

interface Options extends SessionFilter {
  all?: true;
  here?: true;
  limit?: number;
  json?: true;
}

export function addSessionCommands(program: Command): void {
  withSessionFilter(
    program
      .command('sessions')
      .summary("list this repository's recent sessions")
      .description(
        `List sessions, newest first. A terminal gets the latest ${RECENT_SESSIONS} of this repository and its ` +
          'worktrees. A pipe and --json get every session. The options narrow each of them.',
      )
      .option('-a, --all', 'also subagents, and sessions that are older, archived or in other folders')
      .option('--here', 'only those of this repository, or outside git of this folder'),
  )
    .option('-n, --limit <count>', 'only the newest so many, with their subagents', parseLimit)
    .option('--json', 'print JSON')
    .action((options: Options) => withService((api) => listSessions(api, options)));

  program
    .command('lineage')
    .description("show a session's tree of subagents and spawned sessions")
    .argument('<session>', SESSION_HELP)
    .option('--json', 'print JSON')
    .action((name: string, options: { json?: true }) =>
      withService((api) => {
        const session = sessionNamed(api, name);
        const lineages = lineagesOf(api.lineage(session));
        const { id, archived } = api.session(session);
        if (archived) warn(`${id} is left out, because it or a session above it is archived.`);
        printLineages(api, lineages, options.json);
      }),
    );
}

function listSessions(api: Api, options: Options): void {
  const everything = lineagesOf(api.sessions());
  const matching = everything.filter((lineage) => matches(lineage, options));
  const isRecentView = process.stdout.isTTY && !options.json && !options.all;
  const local = options.here || isRecentView ? inThisRepository(api, matching) : matching;
  if (!isRecentView || everything.length === 0) {
    printLineages(api, local.slice(0, options.limit), options.json);
    return;
  }

  const shown = lineagesOf(local.flat().filter(({ archived }) => !archived)).slice(
    0,
    options.limit ?? RECENT_SESSIONS,
  );
  const place = currentCheckout() === undefined ? 'this folder' : 'this repository';
  if (shown[0]) {
    printFolded(api, shown);
    print('');
  } else print(`No ${matching.length < everything.length ? 'matching ' : ''}sessions to show in ${place}.`);

  const archived = local.filter(([top]) => top.archived).length;
  const older = local.length - archived - shown.length;
  const elsewhere = options.here ? 0 : matching.length - local.length;
  const leftOut = [
    older > 0 && `${older} older`,
    archived > 0 && `${archived} archived`,
    elsewhere > 0 && `${elsewhere} in other folders`,
  ].filter(Boolean);
  if (leftOut.length > 0) print(`Not shown: ${leftOut.join(', ')}`);
  if (older + archived > 0) printHint('sessions --all --here', `for all of ${place}`);
  if (elsewhere > 0) printHint('sessions --all', 'for those of every folder');
  const [parent] = shown.find((lineage) => lineage.length > 1) ?? [];
  if (parent) printHint(`lineage ${shortId(parent.id)}`, 'to see what a session started');
  if (shown[0]) printHint(`files ${shortId(shown[0][0].id)}`, 'to see what a session changed');
}

function inThisRepository(api: Api, lineages: readonly Lineage[]): Lineage[] {
  const folders = api.repositoryFolders(currentFolder());
  const roots = new Set(api.sessions({ folders, includeArchived: true }).map(({ root }) => root));
  return lineages.filter(([{ root }]) => roots.has(root));
}

function printLineages(api: Api, lineages: readonly Lineage[], json: true | undefined): void {
  if (json) printJson(lineages.flat());
  else if (lineages.length === 0) warn('No sessions to show.');
  else if (process.stdout.isTTY) printTrees(api, lineages);
  else printForPipe(api, lineages);
}
