/** The questions of `revert -p`. */
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { describeOutcome, isWrite } from '../changes/revert/wording';
import { type FileHunks, hunksToUndo, type OwnHunk } from '../model/hunk';
import { Refusal } from '../model/refusal';
import type { RevertSelection } from '../model/revert';
import type { Api } from '../service/api';
import { linesOf } from '../text/lines';
import { counted } from '../text/quantities';
import { linesReplaced } from '../text/replace-lines';
import { canAsk } from './confirm';
import { print, printSentence, printStyled, warn } from './output';
import { shownPath } from './terminal/names';

const CONTEXT_LINES = 3;

const ANSWERS = {
  y: 'undo it',
  n: 'leave it',
  a: 'undo it and the rest of this file',
  d: 'leave it and the rest of this file',
  q: 'stop asking, and undo what you have chosen',
};
type Answer = keyof typeof ANSWERS;
type Ask = (question: string) => Promise<Answer>;

/** Asks about each pending hunk, and returns the selection of those to revert. */
export async function chooseHunks(api: Api, selection: RevertSelection): Promise<RevertSelection> {
  if (!canAsk()) throw new Refusal('revert -p asks about each hunk, so it needs a terminal.');
  const chosen = {
    ...selection,
    paths: new Array<string[]>(),
    without: new Array<number>(),
    hunks: new Array<FileHunks>(),
  };
  await withQuestions(async (ask) => {
    for (const file of api.pendingHunks(selection)) {
      let last: Answer;
      if (file.hunks.length === 0 || (file.isOwnFile && file.hunks.length === 1)) {
        const whole = { paths: [[file.listedPath]], without: file.committedReceipts };
        last = await askAboutFile(ask, api, { ...selection, ...whole }, file);
        if (last === 'y' || last === 'a') {
          chosen.paths.push(...whole.paths);
          chosen.without = chosen.without.concat(whole.without);
        }
      } else {
        const choice = await askAboutHunks(ask, api, file);
        last = choice.last;
        if (choice.chosen.length > 0) chosen.hunks.push({ ...file, hunks: hunksToUndo(file, choice.chosen) });
      }
      if (last === 'q') return;
    }
  });
  return chosen;
}

interface Choice {
  chosen: OwnHunk[];
  last: Answer;
}

/** For a file that is new, deleted, binary or only renamed. */
async function askAboutFile(
  ask: Ask,
  api: Api,
  selection: RevertSelection,
  { path }: FileHunks,
): Promise<Answer> {
  const plan = api.planRevert(selection, []);
  printStyled([{ text: shownPath(path), style: 'bold' }]);
  for (const planned of plan) printSentence(describeOutcome(planned, shownPath));
  return plan.some(isWrite) ? ask('Undo the whole change?') : 'n';
}

async function askAboutHunks(ask: Ask, api: Api, { key, path, hunks }: FileHunks): Promise<Choice> {
  const contents = readFileSync(path);
  const lines = linesOf(contents);
  const choice: Choice = { chosen: [], last: 'n' };
  for (const [at, hunk] of hunks.entries()) {
    printHunk(path, lines, hunk);
    choice.last = await ask(`(${at + 1}/${hunks.length}) Undo this hunk?`);
    const taken = choice.last === 'y' ? [hunk] : choice.last === 'a' ? hunks.slice(at) : [];
    try {
      if (taken.length > 0) api.expectNothingMovedIn(key, linesReplaced(contents, taken));
      choice.chosen = choice.chosen.concat(taken);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      warn(error.message);
      process.exitCode = 1;
    }
    if (choice.last !== 'y' && choice.last !== 'n') break;
  }
  return choice;
}

function printHunk(
  path: string,
  lines: readonly string[],
  { start, end, before, isShared, isReviewed, erased, undoneAlong }: OwnHunk,
): void {
  const notes = [
    isShared && 'another session may have made this',
    isReviewed && 'reviewed',
    undoneAlong.length > 0 && 'moved here, and goes back',
    erased > 0 && `erased ${counted(erased, 'uncommitted line')}`,
  ].filter(Boolean);
  printStyled([
    { text: `${shownPath(path)}:${start + 1}`, style: 'bold' },
    { text: `  ${notes.join(', ')}`, style: 'yellow' },
  ]);
  for (const [sign, style, part] of [
    [' ', 'dim', lines.slice(Math.max(start - CONTEXT_LINES, 0), start)],
    ['-', 'red', linesOf(Buffer.from(before))],
    ['+', 'green', lines.slice(start, end)],
    [' ', 'dim', lines.slice(end, end + CONTEXT_LINES)],
  ] as const) {
    for (const line of part) {
      const text = Buffer.from(line, 'latin1').toString().trimEnd().replaceAll('\t', '    ');
      printStyled([{ text: sign + text, style }]);
    }
  }
}

/** Ctrl+C and the end of the input cancel everything. */
async function withQuestions(work: (ask: Ask) => Promise<void>): Promise<void> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const typed = terminal[Symbol.asyncIterator]();
  const ask: Ask = async (question) => {
    terminal.setPrompt(`${question} [${Object.keys(ANSWERS).join(',')},?] `);
    terminal.prompt();
    const line = await typed.next();
    if (line.done) throw new Refusal('Nothing was changed.');
    const letter = line.value.trim().charAt(0).toLowerCase();
    if (Object.hasOwn(ANSWERS, letter)) return letter as Answer;
    for (const [each, meaning] of Object.entries(ANSWERS)) print(`${each}: ${meaning}`);
    return ask(question);
  };
  await work(ask).finally(() => terminal.close());
}
