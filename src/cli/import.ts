import { type Command, Option } from 'commander';
import type { HistoryImport } from '../history/import-transcript';
import { Refusal } from '../model/refusal';
import { describeHistory, describeTally } from '../service/import-wording';
import { readSettings } from '../store/settings';
import { chunksOf, describeProblem } from './inputs';
import { thisMachine, withService } from './machine';
import { print, waitForDrain, warn } from './output';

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
    print(describeHistory(results));
  });
}

function importFiles(files: string[]): Promise<void> {
  return withService(async (_, context) => {
    const { emptyTally, importStream } = await import('../service/import-stream');
    const settings = readSettings(context.store);
    const tally = emptyTally();
    for (const file of files) {
      try {
        for await (const problems of importStream(context, chunksOf(file), settings, tally)) {
          for (const problem of problems) warn(describeProblem(file, problem));
          await waitForDrain(process.stderr);
        }
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        warn(error.message);
        process.exitCode = 1;
      }
    }
    print(describeTally(tally));
    if (tally.invalid > 0) process.exitCode = 1;
  });
}
