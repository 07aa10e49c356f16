/** The rows for what one owner changed: files, unknown changes, git operations and imported history. */
import * as vscode from 'vscode';
import type { GitOperation } from '../../model/changed-file';
import type { Selection } from '../../model/scope';
import type { Origin } from '../../model/session';
import { clipped, counted, dotted, lines, oneLine } from '../plain-text';
import { contextOf, labelled, NoteRow, type Paging, type Row, type RowItem } from '../tree/row';
import { PAGE_SIZES, type ViewContext } from '../tree/view-context';
import {
  fullTime,
  lineCounts,
  livingOrigins,
  originTitle,
  shortTime,
  spokenLineCounts,
  totalsNote,
} from '../wording';
import type { FilesContext } from './arrangement';
import { COMMAND_IN_TOOLTIP, UnknownChangeRow } from './change-rows';
import { type FileList, filePage, withMoreFiles } from './file-list';
import { FileRow, type SessionOwner } from './file-row';

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

export const IMPORTED_KEY = 'imported';

export const NO_CHANGES = new NoteRow('No recorded changes');

/**
 * What a session and its descendants changed: files first, then unknown changes, git operations and imported history.
 */
export async function changedRows(
  context: FilesContext,
  owner: SessionOwner,
  paging: Paging,
): Promise<Row[]> {
  const limit = paging.limit(PAGE_SIZES.files);
  const { unknown, gitOperations, totals } = await context.api.filesInGroup(
    owner.session,
    'live',
    0,
    owner.narrowing,
  );
  const listOf = (group: FileList['group']): FileList => ({ context, owner, group, totals: totals[group] });
  const files = await filePage(listOf('live'), limit);
  const live = [
    ...files.rows,
    ...unknown.slice(0, limit).map((change) => new UnknownChangeRow(context, change)),
    ...gitOperations.slice(0, limit).map((operation) => new GitOperationRow(context, owner, operation)),
  ];
  const rows = withMoreFiles(
    { rows: live, total: files.total + unknown.length + gitOperations.length },
    paging,
  );
  if (totals.imported.files > 0) rows.push(new ImportedRow(listOf('imported'), live.length === 0));
  return rows.length > 0 ? rows : [NO_CHANGES];
}

class ImportedRow implements Row {
  readonly key = IMPORTED_KEY;
  readonly waits = true;
  readonly title: string;
  readonly selection: Selection;

  constructor(
    private readonly list: FileList,
    private readonly isOnlyRow: boolean,
  ) {
    const { session, narrowing, title } = list.owner;
    this.title = dotted('imported', title);
    this.selection = { session, ...narrowing, imported: true };
  }

  item(): RowItem {
    const label = 'Imported history';
    const { totals } = this.list;
    return {
      label,
      description: totalsNote(totals, lineCounts),
      tooltip:
        "Edits that the agent's own transcript proves. They were not seen live, and what shell commands changed is missing.",
      accessibilityInformation: { label: dotted(label, totalsNote(totals, spokenLineCounts)) },
      iconPath: new vscode.ThemeIcon('history'),
      collapsibleState: this.isOnlyRow ? Expanded : Collapsed,
      contextValue: 'group hasSelection',
    };
  }

  async children(paging: Paging): Promise<Row[]> {
    return withMoreFiles(await filePage(this.list, paging.limit(PAGE_SIZES.files)), paging);
  }
}

class GitOperationRow implements Row {
  readonly key: string;
  readonly origins: Origin[];

  constructor(
    private readonly context: ViewContext,
    private readonly owner: SessionOwner,
    private readonly operation: GitOperation,
  ) {
    this.key = `git:${operation.call}`;
    this.origins = livingOrigins([operation.origin]);
  }

  item(): RowItem {
    const { files, origin, command, time } = this.operation;
    const by = oneLine(originTitle(origin));
    const tooltip = lines(
      "What git itself changed during this call. It is not counted among the session's files and lines.",
      dotted(by, fullTime(time)),
      command && clipped(command, COMMAND_IN_TOOLTIP),
    );
    const description = dotted(counted(files, 'file'), by, shortTime(time, this.context.now));
    return {
      ...labelled(this.label, description, 'git-branch', tooltip),
      collapsibleState: Collapsed,
      contextValue: contextOf('gitOperation', this.origins.length > 0 && 'hasOrigin'),
    };
  }

  async children(paging: Paging): Promise<Row[]> {
    const { context, owner, operation } = this;
    const limit = paging.limit(PAGE_SIZES.files);
    const files = await context.api.gitOperationFiles(owner.session, operation.call, limit + 1);
    const git = { ...owner, title: dotted(this.label, owner.title), isGit: true };
    const rows = files.slice(0, limit).map((file) => new FileRow(context, git, file));
    return files.length > limit ? [...rows, paging.moreRow('Show more files')] : rows;
  }

  private get label(): string {
    return `git ${oneLine(this.operation.operation)}`;
  }
}
