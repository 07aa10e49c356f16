import type { Command } from 'commander';
import { describeDisowned } from '../changes/wording';
import { spellingsOf } from './inputs';
import { withService } from './machine';
import { print, printTable } from './output';
import { selectionOf } from './selection';
import { SESSION_HELP, sessionNamed } from './sessions';
import { shortId, shownPath } from './terminal/names';

export function addDisownCommand(program: Command): void {
  program
    .command('disown')
    .description("say that a shared or observed change was not this session's")
    .argument('<session>', `${SESSION_HELP}; what it started is included`)
    .argument('<path...>', 'the files or folders')
    .option('--undo', 'take that back')
    .action((session: string, paths: string[], options: { undo?: true }) =>
      withService((api) => {
        if (options.undo) {
          const files = api.disownedAt(sessionNamed(api, session), paths.map(spellingsOf));
          api.undoDisown(files.flatMap(({ verdicts }) => verdicts));
          printTable(files.map(({ path, origin }) => [shownPath(path), `back with "${origin.title}"`]));
          return;
        }
        const selection = selectionOf(api, session, paths, {});
        printTable(api.disown(selection).map((file) => [shownPath(file.path), describeDisowned(file)]));
        print(
          `To take it back: agent-lineage disown --undo ${shortId(api.session(selection.session).id)} <path...>`,
        );
      }),
    );
}
