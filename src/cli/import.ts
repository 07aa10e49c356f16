import type { Command } from 'commander';
import { Refusal } from '../refusal';
import type { Tally } from '../service/import';
import { readSettings } from '../store/settings';
import { chunksOf, describeProblem } from './inputs';
import { withService } from './machine';
import { counted, print, warn } from './output';

export function addImportCommand(program: Command): void {
  program
    .command('import')
    .description('record the valid messages of AHP streams, and report each invalid one')
    .argument('<file...>', 'JSON Lines or one pretty-printed message; - for standard input')
    .action(importFiles);
}

function importFiles(files: string[]): Promise<void> {
  return withService(async (_, context) => {
    const { emptyTally, importStream } = await import('../service/import');
    const settings = readSettings(context.store);
    const tally = emptyTally();
    for (const file of files) {
      try {
        for await (const problems of importStream(context, chunksOf(file), settings, tally)) {
          for (const problem of problems) warn(describeProblem(file, problem));
        }
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        warn(error.message);
        process.exitCode = 1;
      }
    }
    print(summaryOf(tally));
    if (tally.invalid > 0) process.exitCode = 1;
  });
}

function summaryOf({ recorded, repeated, dropped, ignored, invalid }: Tally): string {
  const others = {
    'already recorded': repeated,
    'of deleted sessions': dropped,
    'without an event': ignored,
    invalid,
  };
  const parts = Object.entries(others).flatMap(([what, count]) => (count > 0 ? `${count} ${what}` : []));
  return `${[`Recorded ${counted(recorded, 'event')}`, ...parts].join(', ')}.`;
}
