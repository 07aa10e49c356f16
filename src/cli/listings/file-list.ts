/** Prints a session's files in sections by what became of them, as `git status` does. */
import { agentOf, describeErased, describeFate, describeOutside } from '../../changes/wording';
import { fateTotalsOf } from '../../changes/files/fate-totals';
import { contentsNote, describeFiles } from '../../changes/log/wording';
import type { ChangedFile, FilesChanged, GitOperation } from '../../model/changed-file';
import type { RootName } from '../../model/fate';
import type { Origin } from '../../model/session';
import type { Api } from '../../service/api';
import { counted } from '../../text/quantities';
import {
  type Cell,
  fitted,
  print,
  printHint,
  printSection,
  printSentence,
  printStyled,
  shortened,
} from '../output';
import { localTime, originName, sessionHeading, SHORT_ID, shortId, shownPath } from '../terminal/names';

const LONGEST_COMMAND = 120;

/** A checkout can change thousands of files, and counting their lines would keep the list waiting. */
const MOST_COUNTED_GIT_FILES = 100;

const STATUS_WORDS: Record<ChangedFile['status'], string> = {
  added: 'new file:',
  modified: 'modified:',
  deleted: 'deleted:',
  renamed: 'renamed:',
  reverted: 'as it was:',
};

/** The cells with which a file's row begins, here and in `status`. */
export const fileCells = (
  status: ChangedFile['status'],
  names: readonly string[],
  { added, removed }: Pick<ChangedFile, 'added' | 'removed'>,
): Cell[] => [
  `  ${STATUS_WORDS[status]}`,
  names.join(' -> '),
  { text: added ? `+${added}` : '', style: 'green' },
  { text: removed ? `-${removed}` : '', style: 'red' },
];

/** Rows name other sessions by their ids, so that each title is printed once, below them. */
class NamedSessions {
  private readonly titles = new Map<string, string>();

  constructor(readonly root: string | null) {}

  readonly idOf = (session: Origin | RootName): string => {
    if (session.id !== this.root)
      this.titles.set(
        session.id,
        'deletedAt' in session ? originName(session) : `${session.title} (${agentOf(session)})`,
      );
    return shortId(session.id);
  };

  /** Nothing if the session that the list is about did it alone. */
  by(origins: readonly Origin[]): string | false {
    return origins.some(({ id }) => id !== this.root) && `by ${origins.map(this.idOf).join(' and ')}`;
  }

  print(): void {
    printSection(
      [{ text: 'Sessions named above', style: 'bold' }],
      [...this.titles].map(([id, title]) => [
        { text: `  ${shortId(id)}`, style: 'yellow' },
        fitted(title, SHORT_ID + 4),
      ]),
    );
  }
}

export function printFiles(api: Api, { root, files, gitOperations, unknown, totals }: FilesChanged): void {
  const { waiting } = fateTotalsOf(files);
  // A file can be listed both as imported and as recorded live, and must count once.
  const live = files.filter(({ imported }) => !imported);
  const session = root === null ? undefined : api.session(root);
  if (session)
    printStyled(
      sessionHeading(session.id, session.title, [agentOf(session), session.state === 'running' && 'running']),
    );
  else printStyled([{ text: 'Changes that belong to no session', style: 'bold' }]);
  printSentence(
    [
      totals.files === 0 ? 'No files' : describeFiles(live.length > 0 ? live : files),
      session?.branch && `on ${session.branch}`,
      waiting.files > 0 && `${waiting.files} to review`,
    ]
      .filter(Boolean)
      .join(', '),
  );

  const named = new NamedSessions(root);
  const waitingFirst = files.toSorted((a, b) => Number(b.waiting) - Number(a.waiting));
  for (const [heading, group] of Map.groupBy(waitingFirst, (file) => headingOf(file, named)))
    printSection(
      [{ text: heading, style: 'bold' }],
      group.map((file) => rowOf(file, named)),
    );
  printSection(
    [{ text: 'Calls that may have changed more', style: 'bold' }],
    unknown.map(({ time, tool, origin, reason, command }) => [
      `  ${localTime(time)}`,
      {
        text: `${[tool, command && `"${shortened(command, LONGEST_COMMAND)}"`, named.by([origin])].filter(Boolean).join(' ')}: ${reason}`,
        style: 'yellow',
      },
    ]),
  );
  if (root !== null)
    printSection(
      [{ text: 'Changed by git, and not counted', style: 'bold' }],
      gitOperations.map((operation) => gitRowOf(api, root, operation, named)),
    );
  named.print();

  if (root === null || waiting.files === 0) return;
  print('');
  printHint(`diff --unreviewed ${shortId(root)}`, 'to read what is to review');
  printHint(`reviewed ${shortId(root)}`, 'to mark it as reviewed');
}

function headingOf(file: ChangedFile, named: NamedSessions): string {
  const fate =
    file.pending && file.pending.place !== 'staged'
      ? 'not committed'
      : (describeFate(file, named.idOf) ??
        (file.fate === 'unknown' ? 'not known whether committed' : "erased others' work"));
  const heading = file.waiting
    ? `to review, ${fate}`
    : file.pending && file.reviewed
      ? `reviewed, ${fate}`
      : fate;
  return heading.charAt(0).toUpperCase() + heading.slice(1);
}

function rowOf(file: ChangedFile, named: NamedSessions): Cell[] {
  const { path, previousPath, pending, sharedWith, attribution } = file;
  const warnings = [
    describeErased(file, named.idOf),
    sharedWith.length > 0
      ? `shared with ${sharedWith.map(named.idOf).join(' and ')}`
      : attribution === 'shared' && attribution,
    describeOutside(file, named.idOf),
  ].filter(Boolean);
  const notes = [
    contentsNote(file),
    pending && pending.path !== path && `now at ${shownPath(pending.path)}`,
    attribution === 'observed' && attribution,
    file.imported && 'imported',
  ].filter(Boolean);
  return [
    ...fileCells(file.status, [...(previousPath === null ? [] : [previousPath]), path].map(shownPath), file),
    {
      text: [named.by(file.origins), ...warnings, ...notes].filter(Boolean).join(', '),
      style: warnings.length > 0 ? 'yellow' : 'dim',
    },
  ];
}

/** A stash and its pop are both `stash`. The line counts tell them apart even when one script ran both. */
function gitRowOf(
  api: Api,
  root: string,
  { call, time, operation, files, origin, command }: GitOperation,
  named: NamedSessions,
): Cell[] {
  const changed = files > MOST_COUNTED_GIT_FILES ? [] : api.gitOperationFiles(root, call);
  const lines = (side: 'added' | 'removed', sign: string): string | false => {
    const sum = changed.reduce((total, file) => total + (file[side] ?? 0), 0);
    return sum > 0 && `${sign}${sum}`;
  };
  const ran = command === null ? `git ${operation}` : shortened(command, LONGEST_COMMAND);
  return [
    `  ${localTime(time)}`,
    [counted(files, 'file'), lines('added', '+'), lines('removed', '-')].filter(Boolean).join(' '),
    [ran, !ran.includes(operation) && `(git ${operation})`, named.by([origin])].filter(Boolean).join(' '),
  ];
}
