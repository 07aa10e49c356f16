import { Option, type Command } from 'commander';
import { Refusal } from '../refusal';
import type { HistoryImport } from '../service/history';
import type { Tally } from '../service/import';
import { readSettings } from '../store/settings';
import { chunksOf, describeProblem } from './inputs';
import { thisMachine, withService } from './machine';
import { counted, print, warn } from './output';

export function addImportCommand(program: Command): void {
  program
    .command('import')
    .description('record the valid messages of AHP streams, and report each invalid one')
    .argument('[file...]', 'JSON Lines or one pretty-printed message; - for standard input')
    .addOption(
      new Option(
        '--history <agent>',
        "record the agent's past sessions in the current folder instead",
      ).choices(['claude-code']),
    )
    .action((files: string[], { history }: { history?: string }, command: Command) => {
      if ((files.length === 0) === (history === undefined))
        command.error('error: give either files or --history');
      return history === undefined ? importFiles(files) : importHistory();
    });
}

function importHistory(): Promise<void> {
  return withService(async (_, context) => {
    const api = (await import('../service/history')).historyApi(context);
    const { home, env } = thisMachine();
    const { searched, transcripts } = await api.pastSessions({ folders: [process.cwd()], home, env });
    if (transcripts.length === 0) {
      print(`${searched} holds no Claude Code session of ${process.cwd()}.`);
      return;
    }
    const results: HistoryImport[] = [];
    for (const { path } of transcripts) {
      if (process.stderr.isTTY)
        process.stderr.write(`Transcript ${results.length + 1} of ${transcripts.length}\r`);
      const result = await api.importPastSession(path);
      if (process.stderr.isTTY) process.stderr.clearLine(0);
      results.push(result);
      const { problems, problemCount } = result;
      for (const { file, line, message } of problems)
        warn(`${file}${line === null ? '' : `:${line}`}: ${message}`);
      if (problemCount > problems.length) warn(`${path}: and ${problemCount - problems.length} more`);
      if (problemCount > 0) process.exitCode = 1;
    }
    print(historySummaryOf(results));
  });
}

function historySummaryOf(results: HistoryImport[]): string {
  const total = (name: 'sessions' | 'changes' | 'problemCount'): number =>
    results.reduce((sum, result) => sum + result[name], 0);
  const having = (outcome: HistoryImport['outcome']): number =>
    results.filter((result) => result.outcome === outcome).length;
  return sentence(
    `Imported ${counted(total('sessions'), 'session')} with ${counted(total('changes'), 'change')}`,
    {
      'already recorded': having('known'),
      deleted: having('deleted'),
      'without a turn': having('empty'),
      [total('problemCount') === 1 ? 'line left out' : 'lines left out']: total('problemCount'),
    },
  );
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
  return sentence(`Recorded ${counted(recorded, 'event')}`, {
    'already recorded': repeated,
    'of deleted sessions': dropped,
    'without an event': ignored,
    invalid,
  });
}

function sentence(opening: string, others: Record<string, number>): string {
  const parts = Object.entries(others).flatMap(([what, count]) => (count > 0 ? `${count} ${what}` : []));
  return `${[opening, ...parts].join(', ')}.`;
}
