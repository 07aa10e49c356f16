import * as vscode from 'vscode';
import type { Origin } from '../../ledger/model';
import type { GitOperation, Totals } from '../../review/model';
import { clipped, counted, dotted, lines, oneLine } from '../plain-text';
import { contextOf, labelled, NoteRow, type Paging, type Row, type RowItem } from '../tree/row';
import { PAGE_SIZES, type Scope } from '../tree/scope';
import {
  fullTime,
  lineCounts,
  living,
  originTitle,
  shortTime,
  spokenLineCounts,
  totalsNote,
} from '../wording';
import { COMMAND_IN_TOOLTIP, UnknownChangeRow } from './change-rows';
import { FileRow, type Owner } from './file-row';

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

export const IMPORTED_KEY = 'imported';

type SessionOwner = Owner & { session: string };

/** What a session and its descendants changed: their own files first, then what is kept apart from those. */
export async function changedRows(scope: Scope, owner: SessionOwner, paging: Paging): Promise<Row[]> {
  const limit = paging.limit(PAGE_SIZES.files);
  const { files, unknown, gitOperations, totals } = await scope.api.filesInGroup(
    owner.session,
    'live',
    limit,
  );
  const live = [
    ...files.map((file) => new FileRow(scope, owner, file)),
    ...unknown.slice(0, limit).map((change) => new UnknownChangeRow(scope, change)),
    ...gitOperations.slice(0, limit).map((operation) => new GitOperationRow(scope, owner, operation)),
  ];
  const rows = withMoreFiles(live, totals.live.files + unknown.length + gitOperations.length, paging);
  if (totals.imported.files > 0) rows.push(new ImportedRow(scope, owner, totals.imported, live.length === 0));
  return rows.length > 0 ? rows : [new NoteRow('No recorded changes')];
}

export function withMoreFiles(rows: Row[], total: number, paging: Paging): Row[] {
  const left = total - rows.length;
  return left > 0 ? [...rows, paging.moreRow(`Show more files (${left} left)`)] : [...rows];
}

class ImportedRow implements Row {
  readonly key = IMPORTED_KEY;

  constructor(
    private readonly scope: Scope,
    private readonly owner: SessionOwner,
    private readonly totals: Totals,
    private readonly alone: boolean,
  ) {}

  item(): RowItem {
    const label = 'Imported history';
    return {
      label,
      description: totalsNote(this.totals, lineCounts),
      tooltip:
        "Edits that the agent's own transcript proves. They were not seen live, and what shell commands changed is missing.",
      accessibilityInformation: { label: dotted(label, totalsNote(this.totals, spokenLineCounts)) },
      iconPath: new vscode.ThemeIcon('history'),
      collapsibleState: this.alone ? Expanded : Collapsed,
    };
  }

  async children(paging: Paging): Promise<Row[]> {
    const { scope, owner } = this;
    const { files } = await scope.api.filesInGroup(owner.session, 'imported', paging.limit(PAGE_SIZES.files));
    const rows = files.map((file) => new FileRow(scope, owner, file));
    return withMoreFiles(rows, this.totals.files, paging);
  }
}

class GitOperationRow implements Row {
  readonly key: string;
  readonly origins: Origin[];

  constructor(
    private readonly scope: Scope,
    private readonly owner: SessionOwner,
    private readonly operation: GitOperation,
  ) {
    this.key = `git:${operation.call}`;
    this.origins = living([operation.origin]);
  }

  item(): RowItem {
    const { files, origin, command, time } = this.operation;
    const by = oneLine(originTitle(origin));
    const tooltip = lines(
      "What git itself changed during this call. It is not counted among the session's files and lines.",
      dotted(by, fullTime(time)),
      command && clipped(command, COMMAND_IN_TOOLTIP),
    );
    const description = dotted(counted(files, 'file'), by, shortTime(time, this.scope.now));
    return {
      ...labelled(this.label, description, 'git-branch', tooltip),
      collapsibleState: Collapsed,
      contextValue: contextOf('gitOperation', this.origins.length > 0 && 'hasOrigin'),
    };
  }

  async children(paging: Paging): Promise<Row[]> {
    const { scope, owner, operation } = this;
    const limit = paging.limit(PAGE_SIZES.files);
    const files = await scope.api.gitOperationFiles(owner.session, operation.call, limit + 1);
    const git = { ...owner, title: dotted(this.label, owner.title), isGit: true };
    const rows = files.slice(0, limit).map((file) => new FileRow(scope, git, file));
    return files.length > limit ? [...rows, paging.moreRow('Show more files')] : rows;
  }

  private get label(): string {
    return `git ${oneLine(this.operation.operation)}`;
  }
}
