import type { Command } from 'commander';
import { plainLines } from '../output';
import { columnsOf, wrapped } from './width';

const WIDEST_HELP = 80;
const NARROWEST_DESCRIPTION = 20;

const helpWidthOf = (stream: NodeJS.WriteStream): number => Math.min(columnsOf(stream), WIDEST_HELP);

/** Commands inherit this when they are added, so it comes first. */
export const withReadableHelp = (program: Command): Command =>
  program
    // As in git, the list has only the names. With their arguments it would leave no room for what they do.
    .configureHelp({ subcommandTerm: (command) => command.name(), minWidthToWrap: NARROWEST_DESCRIPTION })
    .configureOutput({
      getOutHelpWidth: () => helpWidthOf(process.stdout),
      getErrHelpWidth: () => helpWidthOf(process.stderr),
      outputError: (text, write) =>
        write(plainLines(text).replace(/.+/g, (line) => wrapped(line, columnsOf(process.stderr)).join('\n'))),
    });
