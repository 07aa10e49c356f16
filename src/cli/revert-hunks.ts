/** The questions of `revert -p`. */
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { describeOutcome, isWrite } from '../changes/revert/wording';
import type { FileHunks, OwnHunk } from '../model/hunk';
import { Refusal } from '../model/refusal';
import type { RevertSelection } from '../model/revert';
import type { Api } from '../service/api';
import { linesOf } from '../text/lines';
import { counted } from '../text/quantities';
import { canAsk } from './confirm';
import { shownPath } from './files';
import { print, printStyled } from './output';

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
  const [paths, hunks] = [new Array<string[]>(), new Array<FileHunks>()];
  await withQuestions(async (ask) => {
    for (const file of api.pendingHunks(selection)) {
      const whole = [file.listedPath];
      const isWhole = file.hunks.length === 0 || (file.isOwnFile && file.hunks.length === 1);
      const { chosen, last } = isWhole
        ? await askAboutFile(ask, api, { ...selection, paths: [whole] }, file)
        : await askAboutHunks(ask, file);
      if (isWhole && (last === 'y' || last === 'a')) paths.push(whole);
      else if (chosen.length > 0) hunks.push({ ...file, hunks: chosen });
      if (last === 'q') return;
    }
  });
  return { ...selection, paths, hunks };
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
): Promise<Choice> {
  const plan = api.planRevert(selection, []);
  printStyled([{ text: shownPath(path), style: 'bold' }]);
  for (const planned of plan) print(describeOutcome(planned, shownPath));
  return { chosen: [], last: plan.some(isWrite) ? await ask('Undo the whole change?') : 'n' };
}

async function askAboutHunks(ask: Ask, { path, hunks }: FileHunks): Promise<Choice> {
  const lines = linesOf(readFileSync(path));
  const choice: Choice = { chosen: [], last: 'n' };
  for (const [at, hunk] of hunks.entries()) {
    printHunk(path, lines, hunk);
    choice.last = await ask(`(${at + 1}/${hunks.length}) Undo this hunk?`);
    if (choice.last === 'y') choice.chosen.push(hunk);
    else if (choice.last === 'a') choice.chosen = choice.chosen.concat(hunks.slice(at));
    if (choice.last !== 'y' && choice.last !== 'n') break;
  }
  return choice;
}

function printHunk(
  path: string,
  lines: readonly string[],
  { start, end, before, isShared, isReviewed, erased }: OwnHunk,
): void {
  const notes = [
    isShared && 'another session may have made this',
    isReviewed && 'reviewed',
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
