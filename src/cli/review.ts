import { type Command, Option } from 'commander';
import { readFileSync } from 'node:fs';
import { realPathOf } from '../capture/real-path';
import type { AuthoredChange } from '../changes/file-history';
import { messageOf, Refusal } from '../model/refusal';
import { linesOf } from '../text/lines';
import { counted } from '../text/quantities';
import { spellingsOf } from './inputs';
import { currentFolder, withService } from './machine';
import { print, printContents, printJson, printTable, warn } from './output';
import { selectionOf, type SelectionOptions, withSelection } from './selection';

export function addReviewCommands(program: Command): void {
  withSelection(program.command('diff'))
    .description("print a session's own changes as a patch for git apply")
    .addOption(
      new Option('--pending', 'only what is not committed, as a patch on HEAD').conflicts('unreviewed'),
    )
    .option('--unreviewed', 'only what still waits for a review')
    .action(
      (session: string, paths: string[], options: SelectionOptions & { pending?: true; unreviewed?: true }) =>
        withService((api) => {
          const part = options.pending ? 'pending' : options.unreviewed ? 'unreviewed' : 'recorded';
          const { bytes, warnings } = api.patch(
            selectionOf(api, session, paths, options),
            currentFolder(),
            part,
          );
          warnings.forEach(warn);
          if (bytes.length === 0) warn('The patch is empty.');
          printContents(bytes);
        }),
    );

  withSelection(program.command('reviewed'))
    .description("mark a session's changes, as they are now, as reviewed")
    .option('--undo', 'take the marks away')
    .action((session: string, paths: string[], options: SelectionOptions & { undo?: true }) =>
      withService((api) => {
        const marked = api.markAllReviewed(selectionOf(api, session, paths, options), !options.undo);
        print(`Marked ${counted(marked.length, 'file')} as ${options.undo ? 'not reviewed' : 'reviewed'}.`);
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
        const { changes, lines, owners } = api.blame(spellingsOf(path), contents);
        const blamed = linesOf(contents).map((bytes, index) => ({
          line: index + 1,
          text: Buffer.from(bytes, 'latin1')
            .toString()
            .replace(/\r?\n$/, ''),
          ...authorOf(changes[lines[index] ?? -1]),
          owner: laterOwnerOf(owners[index] === lines[index] ? undefined : changes[owners[index] ?? -1]),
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

/** The change that last touched a line without writing its words. */
const laterOwnerOf = (change: AuthoredChange | undefined) => (change ? authorOf(change) : null);

const CELL_WIDTH = 28;

function rowOf({
  line,
  text,
  origin,
  attribution,
  prompt,
  tool,
  owner,
}: ReturnType<typeof authorOf> & {
  line: number;
  text: string;
  owner: ReturnType<typeof laterOwnerOf>;
}): string[] {
  const cell = (words: string | null | undefined): string =>
    (words ?? '').slice(0, CELL_WIDTH).replace(/\s+/g, ' ');
  const later = owner?.origin && `then ${owner.origin.id.slice(0, 8)}`;
  const call = [tool, attribution !== 'exact' && attribution, later].filter(Boolean).join(', ');
  return [
    origin?.id.slice(0, 8) ?? '-',
    cell(origin?.title),
    cell(prompt),
    call,
    `${line})`,
    text.replaceAll('\t', '    '),
  ];
}
