import { Command, CommanderError } from 'commander';
import { version } from '../../package.json';
import { codeOf, messageOf } from '../model/refusal';
import { addConnectCommands } from './connect';
import { addDisownCommand } from './disown';
import { addDoctorCommand } from './doctor';
import { addFileCommands } from './files';
import { addImportCommand } from './import';
import { addLifecycleCommands } from './lifecycle';
import { plainLines, warn } from './output';
import { addResumeCommand } from './resume';
import { addRevertCommands } from './revert';
import { addReviewCommands } from './review';
import { addServeCommand } from './serve';
import { addSessionCommands } from './sessions';
import { addStageCommands } from './stage';
import { addStatusCommand } from './status';
import { addTraceCommand } from './trace';
import { addValidateCommand } from './validate';

const EXIT_REFUSED = 1;
const EXIT_USAGE = 2;

const program = new Command('agent-lineage')
  .description('See what each coding agent session, with everything it started, did to your files.')
  .version(version)
  .showHelpAfterError('Add --help to see the usage.')
  .configureOutput({ outputError: (text, write) => write(plainLines(text)) })
  .exitOverride();

for (const add of [
  addStatusCommand,
  addConnectCommands,
  addDoctorCommand,
  addImportCommand,
  addValidateCommand,
  addServeCommand,
  addSessionCommands,
  addFileCommands,
  addReviewCommands,
  addTraceCommand,
  addStageCommands,
  addRevertCommands,
  addDisownCommand,
  addResumeCommand,
  addLifecycleCommands,
])
  add(program);

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE') warn(`agent-lineage: ${messageOf(error)}`);
  process.exit(codeOf(error) === 'EPIPE' ? undefined : EXIT_REFUSED);
});

// Commander's own default command would also take a mistyped command for an argument of `status`.
const words = process.argv.slice(2);
const isBare = words.every((word) => word === '--json');

program.parseAsync(isBare ? ['status', ...words] : words, { from: 'user' }).catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : EXIT_USAGE;
    return;
  }
  warn(`agent-lineage: ${messageOf(error)}`);
  process.exitCode = EXIT_REFUSED;
});
