import type { Command } from 'commander';
import { relative } from 'node:path';
import type { RootSummary } from '../changes/files/files-changed';
import { agentOf, nameOfRoot } from '../changes/wording';
import type { CheckoutStatus, LineCounts, StatusFile, StatusOwner } from '../model/fate';
import { counted } from '../text/quantities';
import { currentFolder, withService } from './machine';
import { type Cell, fitted, print, printJson, printStyled, printTable } from './output';

const SHORT_ID = 8;
const MOST_ROOTS = 10;

const STATUS_WORDS: Record<StatusFile['status'], string> = {
  added: 'new file:',
  modified: 'modified:',
  deleted: 'deleted:',
  renamed: 'renamed:',
};

export function addStatusCommand(program: Command): void {
  program
    .command('status')
    .description("list this checkout's uncommitted files by owner (the default command)")
    .option('--json', 'print JSON')
    .action((options: { json?: true }) =>
      withService((api) => {
        const status = api.status(currentFolder());
        if (options.json) printJson(asJson(status));
        else {
          printStatus(status, (root) => api.session(root).state === 'running');
          if (!status.files.some(({ owners }) => owners.some(({ waiting }) => waiting)))
            printOtherWaiting(api.overview({ folders: [status.checkout], limit: MOST_ROOTS }).waiting);
        }
      }),
    );
}

/** The fields are listed one by one, because later releases must keep every field that is printed here. */
function asJson({ checkout, branch, files }: CheckoutStatus): object {
  return {
    checkout,
    branch,
    files: files.map(({ path, previousPath, status, binary, owners, unowned, unknown }) => ({
      path,
      previousPath,
      status,
      binary,
      owners: owners.map(({ root, title, added, removed, waiting, shared, onlyStaged }) => ({
        root,
        title,
        added,
        removed,
        waiting,
        shared,
        onlyStaged,
      })),
      unowned,
      unknown: unknown !== null,
    })),
  };
}

function printStatus(
  { checkout, branch, isGit, files }: CheckoutStatus,
  isRunning: (root: string) => boolean,
): void {
  if (isGit) print(branch === null ? 'Not on any branch' : `On branch ${branch}`);
  else print(`${checkout} is not in a git checkout, so only what sessions changed is listed.`);
  if (files.length === 0) {
    print(isGit ? 'Nothing is uncommitted.' : "No session's change is in these files.");
    return;
  }
  const owned = files.flatMap((file) => file.owners.map((owner) => ({ file, owner })));
  for (const [root, rows] of Map.groupBy(owned, ({ owner }) => owner.root)) {
    const [{ owner }] = rows as [(typeof rows)[number]];
    const facts = [agentOf(owner), ...(isRunning(root) ? ['running'] : [])].join(', ');
    const room = root.slice(0, SHORT_ID).length + facts.length + '   ()'.length;
    printSection(
      [
        { text: root.slice(0, SHORT_ID), style: 'yellow' },
        '  ',
        { text: fitted(owner.title, room), style: 'bold' },
        ` (${facts})`,
      ],
      rows.map(({ file, owner: its }) => rowOf(file, its, ownerNotes(file, its))),
    );
  }
  printSection(
    [{ text: 'You, or nobody that was recorded', style: 'bold' }],
    files
      .filter(({ hasUnowned, unknown }) => hasUnowned && unknown === null)
      .map((file) => rowOf(file, file.unowned, [])),
  );
  printSection(
    [{ text: 'Owner unknown, as the contents were not recorded or cannot be compared', style: 'bold' }],
    files.flatMap((file) =>
      file.unknown
        ? [
            rowOf(
              file,
              file.unowned,
              file.unknown.map((root) => `last changed by ${nameOfRoot(root)}`),
            ),
          ]
        : [],
    ),
  );

  const waiting = owned.filter(({ owner }) => owner.waiting);
  const id = waiting[0]?.owner.root.slice(0, SHORT_ID);
  if (id === undefined) return;
  print('');
  print(`${counted(new Set(waiting.map(({ file }) => file)).size, 'file')} to review`);
  print(`  (use "agent-lineage diff --unreviewed ${id}" to read a session's changes)`);
  print(`  (use "agent-lineage reviewed ${id}" to mark them as reviewed)`);
}

/** Without this, a clean checkout would read as if nothing were left to do. */
function printOtherWaiting(roots: readonly RootSummary[]): void {
  printSection(
    [{ text: 'Also to review: committed by an agent, erased, reformatted, or elsewhere', style: 'bold' }],
    roots.map(({ session: { id, title }, fates }): Cell[] => [
      { text: `  ${id.slice(0, SHORT_ID)}`, style: 'yellow' },
      counted(fates.waiting.files, 'file'),
      fitted(title, SHORT_ID + 16),
    ]),
  );
  const id = roots[0]?.session.id.slice(0, SHORT_ID);
  if (id !== undefined) print(`  (use "agent-lineage files ${id}" to see what waits)`);
}

function printSection(heading: Cell[], rows: Cell[][]): void {
  if (rows.length === 0) return;
  print('');
  printStyled(heading);
  printTable(rows);
}

function ownerNotes({ owners, hasUnowned }: StatusFile, owner: StatusOwner): string[] {
  const others = [
    ...owners.filter((other) => other !== owner).map(({ root }) => root.slice(0, SHORT_ID)),
    ...(hasUnowned ? ['you'] : []),
  ];
  return [
    !owner.waiting && 'reviewed',
    owner.shared && 'shared',
    owner.onlyStaged && 'only staged',
    others.length > 0 && `also ${others.join(', ')}`,
  ].filter((note) => note !== false);
}

function rowOf(
  { path, previousPath, status, binary }: StatusFile,
  { added, removed }: LineCounts,
  notes: string[],
): Cell[] {
  const names = [...(previousPath === null ? [] : [previousPath]), path].map((each) =>
    relative(currentFolder(), each),
  );
  return [
    `  ${STATUS_WORDS[status]}`,
    names.join(' -> '),
    { text: added > 0 ? `+${added}` : '', style: 'green' },
    { text: removed > 0 ? `-${removed}` : '', style: 'red' },
    { text: [...(binary ? ['binary'] : []), ...notes].join(', '), style: 'dim' },
  ];
}
