import type { Command } from 'commander';
import { readFileSync } from 'node:fs';
import { realPathOf } from '../capture/real-path';
import type { AuthoredChange } from '../changes/file-history';
import { messageOf, Refusal } from '../model/refusal';
import { linesOf } from '../text/lines';
import { spellingsOf } from './inputs';
import { withService } from './machine';
import { printContents, printJson, printTable, warn } from './output';
import { selectionOf, type SelectionOptions, withSelection } from './selection';

export function addReviewCommands(program: Command): void {
  withSelection(program.command('diff'))
    .description("print a session's own changes as a patch for git apply")
    .action((session: string, paths: string[], options: SelectionOptions) =>
      withService((api) => {
        const { bytes, warnings } = api.patch(selectionOf(api, session, paths, options), realPathOf('.'));
        warnings.forEach(warn);
        if (bytes.length === 0) warn('The patch is empty.');
        printContents(bytes);
      }),
    );

  program
    .command('blame')
    .description('say which session, prompt and call wrote each line of a file')
    .argument('<path>')
    .option('--json', 'print JSON')
    .action((path: string, options: { json?: true }) =>
      withService((api) => {
        const contents = readFileOrRefuse(path);
        const { changes, lines } = api.blame(spellingsOf(path), contents);
        const blamed = linesOf(contents).map((bytes, index) => ({
          line: index + 1,
          text: Buffer.from(bytes, 'latin1')
            .toString()
            .replace(/\r?\n$/, ''),
          ...authorOf(changes[lines[index] ?? -1]),
        }));
        if (options.json) printJson({ path: realPathOf(path), lines: blamed });
        else printTable(blamed.map(rowOf));
      }),
    );
}

function readFileOrRefuse(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    throw new Refusal(`${path} cannot be read: ${messageOf(error)}`);
  }
}

const authorOf = (change: AuthoredChange | undefined) => ({
  root: change?.root?.id ?? null,
  origin: change?.origin ?? null,
  attribution: change?.attribution ?? null,
  prompt: change?.prompt ?? null,
  tool: change?.tool ?? null,
  command: change?.command ?? null,
  time: change?.time ?? null,
});

const CELL_WIDTH = 28;

function rowOf({
  line,
  text,
  origin,
  attribution,
  prompt,
  tool,
}: ReturnType<typeof authorOf> & { line: number; text: string }): string[] {
  const cell = (words: string | null | undefined): string =>
    (words ?? '').slice(0, CELL_WIDTH).replace(/\s+/g, ' ');
  const call = [tool, attribution !== 'exact' && attribution].filter(Boolean).join(', ');
  return [
    origin?.id.slice(0, 8) ?? '-',
    cell(origin?.title),
    cell(prompt),
    call,
    `${line})`,
    text.replaceAll('\t', '    '),
  ];
}
