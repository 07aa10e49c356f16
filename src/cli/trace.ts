import type { Command } from 'commander';
import { slicesOf } from '../model/maps';
import { currentFolder, withService } from './machine';
import { print, waitForDrain, warn } from './output';

/** Records are printed as they are found, so that a long history neither waits nor piles up. */
const COMMITS_AT_ONCE = 200;

export function addTraceCommand(program: Command): void {
  program
    .command('trace')
    .description("print commits' agent-written lines as Agent Trace records")
    .argument('[revisions...]', 'commits, or a range such as main..HEAD (default: HEAD)')
    .action((revisions: string[]) =>
      withService(async (api) => {
        const commits = api.commitsNamed(currentFolder(), revisions.length > 0 ? revisions : ['HEAD']);
        if (commits.length === 0) warn(`There are no commits in ${revisions.join(' ')}.`);
        for (const batch of slicesOf(commits, COMMITS_AT_ONCE)) {
          for (const record of api.trace(currentFolder(), batch)) print(JSON.stringify(record));
          await waitForDrain(process.stdout);
        }
      }),
    );
}
