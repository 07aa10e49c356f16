import { type Command, Option } from 'commander';
import { isAbsolute, relative } from 'node:path';
import type { LoggedWork, SessionLog } from '../changes/log/session-log';
import {
  caveatsOf,
  commandLine,
  commandNotes,
  describeErasedCalls,
  describeFiles,
  fileNotes,
  NO_PROMPT,
  OUTSIDE_TURNS,
} from '../changes/log/wording';
import { agentOf, describeUnobserved, shortCommit } from '../changes/wording';
import type { ChangedFile } from '../model/changed-file';
import { counted, firstOf } from '../text/quantities';
import { currentFolder, thisMachine, withService } from './machine';
import { type Cell, fitted, print, printContents, printJson, printStyled, printTable } from './output';
import { SESSION_HELP, sessionNamed } from './sessions';

const SHORT_ID = 8;
const INDENT = '  ';
const NARROWEST_TEXT = 20;

/** How much of a turn a terminal shows. A pipe gets all of it. */
const MOST_PROMPT_LINES = 4;
const MOST_ROWS = 12;

const STATUS_WORDS: Record<ChangedFile['status'], string> = {
  added: 'new file:',
  modified: 'modified:',
  deleted: 'deleted:',
  renamed: 'renamed:',
  reverted: 'modified:',
};

export function addLogCommand(program: Command): void {
  program
    .command('log')
    .description("list a session's prompts, each with its commands, files and commits")
    .argument('<session>', `${SESSION_HELP}; its descendants are included`)
    .option('--json', 'print JSON')
    .addOption(new Option('--markdown', 'print a summary for a pull request').conflicts('json'))
    .action((name: string, options: { json?: true; markdown?: true }) =>
      withService((api) => {
        const session = sessionNamed(api, name);
        if (options.markdown) printContents(Buffer.from(api.logAsMarkdown(session, thisMachine().home)));
        else if (options.json) printJson(asJson(api.log(session)));
        else printLog(api.log(session));
      }),
    );
}

/** The fields are listed one by one, because later releases must keep every field that is printed here. */
function asJson({ session, turns, outsideTurns, commits, imported, separateSessions }: SessionLog): object {
  return {
    session: session.id,
    imported,
    separateSessions,
    commits,
    turns: turns.map(({ number, time, prompt, ...work }) => ({ number, time, prompt, ...workAsJson(work) })),
    outsideTurns: outsideTurns && workAsJson(outsideTurns),
  };
}

function workAsJson({ commands, files, commits, unobservedCalls, erasedCalls }: LoggedWork): object {
  return {
    commands: commands.filter(({ outcome }) => outcome !== 'denied').flatMap(({ command }) => command ?? []),
    files: [...new Set(files.flatMap(namesOf))],
    commits,
    commandDetails: commands.map(({ tool, command, outcome }) => ({ tool, command, outcome })),
    fileDetails: files.map(({ path, previousPath, status, added, removed, attribution, imported }) => ({
      path,
      previousPath,
      status,
      added,
      removed,
      attribution,
      imported,
    })),
    unobservedCalls,
    erasedCalls,
  };
}

const namesOf = ({ path, previousPath }: ChangedFile): string[] =>
  previousPath === null ? [path] : [previousPath, path];

function printLog(log: SessionLog): void {
  const { session, turns, outsideTurns, files, commits } = log;
  const id = session.id.slice(0, SHORT_ID);
  const facts = [
    agentOf(session),
    session.edge === 'task_spawn' && 'subagent',
    session.state === 'running' && 'running',
  ];
  const aside = ` (${facts.filter(Boolean).join(', ')})`;
  const title = fitted(session.title, id.length + INDENT.length + aside.length);
  printStyled([{ text: id, style: 'yellow' }, INDENT, { text: title, style: 'bold' }, aside]);

  for (const { number, time, prompt, ...work } of turns) {
    print('');
    printStyled([
      { text: `Prompt ${number}`, style: 'yellow' },
      { text: `  ${localTime(time)}`, style: 'dim' },
    ]);
    if (prompt === null) printNote(NO_PROMPT);
    else printPrompt(prompt);
    printWork(work);
  }
  if (outsideTurns) {
    print('');
    printStyled([{ text: OUTSIDE_TURNS, style: 'yellow' }]);
    printWork(outsideTurns);
  }

  print('');
  const committed = commits.length > 0 ? `, committed in ${commitList(commits)}` : '';
  const total = `${counted(turns.length, 'prompt')}, ${describeFiles(files)}${committed}`;
  for (const text of [total, ...caveatsOf(log)]) wrapped(text, 0).forEach(print);
  printFirst(log.separateSessions, MOST_ROWS, 'session', (shown) => {
    for (const other of shown)
      print(`  (use "agent-lineage log ${other.slice(0, SHORT_ID)}" for a session that it started)`);
  });
  if (files.length === 0) return;
  print(`  (use "agent-lineage diff ${id}" to read the changes)`);
  print(`  (use "agent-lineage log --markdown ${id}" for a pull request)`);
  if (turns.length > 1) print(`  (use "agent-lineage revert --since <number> ${id}" to go back)`);
}

function printPrompt(prompt: string): void {
  const lines = process.stdout.isTTY ? wrapped(prompt, INDENT.length) : prompt.trim().split(/\r?\n/);
  printFirst(lines, MOST_PROMPT_LINES, 'line', (shown) => {
    for (const line of shown) printStyled([INDENT, { text: line.replaceAll('\t', INDENT), style: 'bold' }]);
  });
}

function printWork({ commands, files, commits, unobservedCalls, erasedCalls }: LoggedWork): void {
  printFirst(commands, MOST_ROWS, 'command', (shown) => {
    for (const command of shown) {
      const notes = commandNotes(command).join(', ');
      const [sign, note] = [command.command === null ? '- ' : '$ ', notes && `  (${notes})`];
      printStyled([
        { text: INDENT + sign, style: 'dim' },
        fitted(commandLine(command), (INDENT + sign + note).length),
        { text: note, style: command.outcome === 'ok' ? 'dim' : 'red' },
      ]);
    }
  });
  printFirst(files, MOST_ROWS, 'file', printFiles);
  if (commits.length > 0)
    for (const line of wrapped(`committed: ${commitList(commits)}`, INDENT.length)) print(INDENT + line);
  if (unobservedCalls > 0) printNote(describeUnobserved(unobservedCalls));
  if (erasedCalls > 0) printNote(describeErasedCalls(erasedCalls));
}

function printFiles(files: readonly ChangedFile[]): void {
  const rows = files.map((file) => ({
    status: INDENT + STATUS_WORDS[file.status],
    names: namesOf(file).map(shortestPath).join(' -> '),
    added: file.added ? `+${file.added}` : '',
    removed: file.removed ? `-${file.removed}` : '',
    notes: fileNotes(file).join(', '),
  }));
  const taken = (['status', 'added', 'removed', 'notes'] as const).reduce(
    (sum, column) => sum + rows.reduce((widest, row) => Math.max(widest, row[column].length), 0) + 2,
    0,
  );
  const room = roomBeside(taken);
  printTable(
    rows.map(({ status, names, added, removed, notes }): Cell[] => [
      status,
      // The end of a path says the most.
      names.length > room ? `…${names.slice(1 - room).toWellFormed()}` : names,
      { text: added, style: 'green' },
      { text: removed, style: 'red' },
      { text: notes, style: 'dim' },
    ]),
  );
}

function printFirst<Item>(
  items: readonly Item[],
  most: number,
  noun: string,
  printAll: (items: readonly Item[]) => void,
): void {
  const isCut = process.stdout.isTTY && items.length > most + 1;
  printAll(isCut ? items.slice(0, most) : items);
  if (isCut) printNote(`… and ${counted(items.length - most, `more ${noun}`)} (a pipe gets them all)`);
}

function printNote(text: string): void {
  for (const line of wrapped(text, INDENT.length)) printStyled([INDENT, { text: line, style: 'dim' }]);
}

const commitList = (commits: readonly string[]): string =>
  firstOf(commits.map(shortCommit), process.stdout.isTTY ? MOST_ROWS : Infinity);

const roomBeside = (taken: number): number =>
  process.stdout.isTTY ? Math.max(process.stdout.columns - taken, NARROWEST_TEXT) : Infinity;

/** The text's lines, broken between words where they would not fit the window. Empty lines are left out. */
function wrapped(text: string, taken: number): string[] {
  const room = roomBeside(taken);
  if (room === Infinity) return [text];
  const line = new RegExp(String.raw`\S.{0,${room - 1}}(?=\s|$)|\S{1,${room}}`, 'gu');
  return text.replaceAll('\t', ' ').match(line) ?? [];
}

function shortestPath(path: string): string {
  const fromHere = isAbsolute(path) ? relative(currentFolder(), path) : path;
  return fromHere.length < path.length ? fromHere : path;
}

/** Such as `2026-03-14 09:05`. */
function localTime(time: string): string {
  const date = new Date(time);
  const shifted = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 16).replace('T', ' ');
}
