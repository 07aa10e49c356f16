import { type Command, Option } from 'commander';
import { relative } from 'node:path';
import { fateTotalsOf } from '../changes/files/fate-totals';
import { describeErased, describeFate, describeOutside, shortCommit } from '../changes/wording';
import type { ChangedFile, FilesChanged } from '../model/changed-file';
import { isInside } from '../model/paths';
import type { Origin } from '../model/session';
import { counted } from '../text/quantities';
import { spellingsOf } from './inputs';
import { withService } from './machine';
import { print, printContents, printJson, printTable } from './output';
import { SESSION_HELP, sessionNamed } from './sessions';

export function addFileCommands(program: Command): void {
  program
    .command('files')
    .description("list Files Changed for a session's root")
    .argument('[session]', SESSION_HELP)
    .option('--unattributed', 'list the changes that belong to no root instead')
    .option('--json', 'print JSON')
    .action(
      (session: string | undefined, options: { unattributed?: true; json?: true }, command: Command) => {
        if ((session === undefined) === !options.unattributed)
          command.error('error: give a session or --unattributed');
        return withService((api) => {
          const changed = session === undefined ? api.unattributed() : api.files(sessionNamed(api, session));
          const branch = changed.root === null ? null : api.session(changed.root).branch;
          if (options.json) printJson(asJson(changed, branch));
          else printFiles(changed, branch);
        });
      },
    );

  program
    .command('show')
    .description('print the first or last bytes of a file that a session or its descendants recorded')
    .argument('<session>', SESSION_HELP)
    .argument('<path>')
    .addOption(new Option('--before', 'the bytes before their first change').conflicts('after'))
    .option('--after', 'the bytes after their last change')
    .action((session: string, path: string, options: { before?: true; after?: true }, command: Command) => {
      if (!options.before && !options.after) command.error('error: give --before or --after');
      return withService((api) => {
        printContents(
          api.show(sessionNamed(api, session), spellingsOf(path), options.before ? 'before' : 'after'),
        );
      });
    });
}

/** The fields are listed one by one, because later releases must keep every field that is printed here. */
function asJson({ root, files, gitOperations, unknown }: FilesChanged, branch: string | null): object {
  return {
    root,
    branch,
    commits: fateTotalsOf(files).commits,
    files: files.map((file) => ({
      path: file.path,
      previousPath: file.previousPath,
      status: file.status,
      added: file.added,
      removed: file.removed,
      remark: file.remark,
      attribution: file.attribution,
      sharedWith: file.sharedWith,
      imported: file.imported,
      changes: file.changes,
      origins: file.origins,
      outside: file.outside,
      reviewed: file.reviewed,
      revertedAt: file.revertedAt,
      ownLinesOnly: file.own.kind !== 'mixed',
      fate: file.fate,
      waiting: file.waiting,
      commits: file.commits,
      overwrittenBy: file.overwrittenBy?.id ?? null,
      erasedLines: file.erased?.lines ?? 0,
    })),
    gitOperations: gitOperations.map(({ origin, operation, command, time, files }) => ({
      origin,
      operation,
      command,
      time,
      files,
    })),
    unknown: unknown.map(({ origin, tool, reason, command, time }) => ({
      origin,
      tool,
      reason,
      command,
      time,
    })),
  };
}

export const shownPath = (path: string): string =>
  isInside(path, process.cwd()) ? relative(process.cwd(), path) : path;

const originName = ({ title, deletedAt }: Origin): string => (deletedAt ? `${title} (deleted)` : title);

function printFiles({ files, gitOperations, unknown, totals }: FilesChanged, branch: string | null): void {
  printTable(
    files.map((file) => [
      file.status,
      file.previousPath ? `${shownPath(file.previousPath)} → ${shownPath(file.path)}` : shownPath(file.path),
      describeLineCounts(file),
      [describeAttribution(file), file.imported && 'imported'].filter(Boolean).join(', '),
      file.origins.map(originName).join(', '),
      [
        file.waiting && 'waiting',
        file.fate === 'unknown' && 'fate unknown',
        describeFate(file),
        file.pending && file.pending.path !== file.path && `now at ${shownPath(file.pending.path)}`,
        describeErased(file),
        describeOutside(file),
      ]
        .filter(Boolean)
        .join(', '),
    ]),
  );
  for (const { operation, origin, files: count } of gitOperations)
    print(`git ${operation} in ${originName(origin)}: ${counted(count, 'file')}, not counted below`);
  for (const { tool, origin, reason } of unknown)
    print(`Unknown change by ${tool} in ${originName(origin)}: ${reason}`);
  print(`${counted(totals.files, 'file')} +${totals.added} -${totals.removed}`);
  const { waiting, commits } = fateTotalsOf(files);
  const summary = [
    waiting.files > 0 && `${waiting.files} waiting`,
    branch !== null && `on ${branch}`,
    commits.length > 0 && `committed in ${commits.map(shortCommit).join(', ')}`,
  ];
  if (summary.some(Boolean)) print(summary.filter(Boolean).join(', '));
}

const describeAttribution = ({ attribution, sharedWith }: ChangedFile): string | null =>
  sharedWith.length > 0 ? `shared with ${sharedWith.map(originName).join(' and ')}` : attribution;

function describeLineCounts({ added, removed, remark }: ChangedFile): string {
  if (added === null || removed === null) return remark ?? 'contents unknown';
  return `+${added} -${removed}${remark ? ` (${remark})` : ''}`;
}
