import { type Command, Option } from 'commander';
import type { HistoryImport } from '../history/import-transcript';
import { Refusal } from '../model/refusal';
import { describeHistory, describeTally } from '../service/wording/import';
import { readSettings } from '../store/settings';
import { chunksOf, describeProblem } from './inputs';
import { thisMachine, withService } from './machine';
import { printSentence, waitForDrain, warn } from './output';
import { startProgress } from './terminal/progress';

export function addImportCommand(program: Command): void {
  program
    .command('import')
    .summary("record an agent's past sessions, or files of events")
    .description(
      "Record the valid events of Agent Hooks Protocol (AHP) files, and report each invalid one. With --history, record an agent's past sessions.",
    )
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
      printSentence(`${searched} holds no Claude Code session of ${process.cwd()}.`);
      return;
    }
    const showProgress = startProgress();
    const results: HistoryImport[] = [];
    for (const { path } of transcripts) {
      showProgress(`Importing session ${results.length + 1} of ${transcripts.length}`);
      const result = await api.importPastSession(path);
      results.push(result);
      const { problems, problemCount } = result;
      for (const { file, line, message } of problems)
        warn(`${file}${line === null ? '' : `:${line}`}: ${message}`);
      if (problemCount > problems.length) warn(`${path}: and ${problemCount - problems.length} more`);
      if (problemCount > 0) process.exitCode = 1;
    }
    printSentence(describeHistory(results));
  });
}

function importFiles(files: string[]): Promise<void> {
  return withService(async (_, context) => {
    const { emptyTally, importStream } = await import('../service/import-stream');
    const settings = readSettings(context.store);
    const tally = emptyTally();
    const showProgress = startProgress();
    for (const file of files) {
      try {
        for await (const problems of importStream(context, chunksOf(file), settings, tally)) {
          for (const problem of problems) warn(describeProblem(file, problem));
          showProgress(`Importing. ${describeTally(tally)}`);
          await waitForDrain(process.stderr);
        }
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        warn(error.message);
        process.exitCode = 1;
      }
    }
    printSentence(describeTally(tally));
    if (tally.invalid > 0) process.exitCode = 1;
  });
}
