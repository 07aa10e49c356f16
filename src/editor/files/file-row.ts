import * as vscode from 'vscode';
import type { ChangedFile } from '../../review/model';
import { counted, dotted, lines, oneLine } from '../plain-text';
import { type Comparison, openCommand } from '../snapshots/open';
import type { Paging, Row, RowItem } from '../tree/row';
import {
  ATTRIBUTIONS,
  lineCounts,
  originTitle,
  remarkOf,
  spokenLineCounts,
  unknownSentences,
} from '../wording';
import { ChangeRow } from './change-rows';
import { type Owner, PAGE_SIZES, type Scope } from './scope';
import { STATUSES, statusUri } from './status';

const ORIGINS_IN_TOOLTIP = 8;

export class FileRow implements Row {
  readonly key: string;

  constructor(
    private readonly scope: Scope,
    readonly owner: Owner,
    readonly file: ChangedFile,
  ) {
    this.key = `${file.imported ? 'imported' : 'file'}:${file.path}`;
  }

  get comparison(): Comparison {
    const { path, previousPath } = this.file;
    return { path, previousPath, difference: this.file, author: this.owner.title };
  }

  item(): RowItem {
    const { file } = this;
    const { workspace } = this.scope;
    const { name, folder } = workspace.split(file.path);
    const status = STATUSES[file.status].word;
    const from = file.previousPath !== null && `from ${workspace.shorten(file.previousPath)}`;
    const notes = dotted(
      remarkOf(file),
      from,
      file.origins.length > 1 && counted(file.origins.length, 'session'),
      file.attribution !== 'exact' && file.attribution,
      file.imported && 'imported',
    );
    return {
      label: name,
      description: dotted(folder, lineCounts(file), notes),
      tooltip: lines(
        file.path,
        dotted(status, from, spokenLineCounts(file), remarkOf(file), counted(file.changes, 'change')),
        ...unknownSentences(file),
        file.attribution && ATTRIBUTIONS[file.attribution],
        file.imported && "Imported from the agent's history.",
        ...file.origins.slice(0, ORIGINS_IN_TOOLTIP).map((origin) => `By ${oneLine(originTitle(origin))}`),
        file.origins.length > ORIGINS_IN_TOOLTIP && `and ${file.origins.length - ORIGINS_IN_TOOLTIP} more`,
      ),
      accessibilityInformation: { label: dotted(name, folder, status, spokenLineCounts(file), notes) },
      resourceUri: statusUri(file.path, file.status),
      // Without this, a row that can be expanded gets a folder's icon.
      iconPath: vscode.ThemeIcon.File,
      collapsibleState: vscode.TreeItemCollapsibleState.Collapsed,
      command: openCommand(this.comparison),
      contextValue: 'file',
    };
  }

  async children(paging: Paging): Promise<Row[]> {
    const { path, imported } = this.file;
    const limit = paging.limit(PAGE_SIZES.changes);
    const changes = await this.scope.api.changes(this.owner.root, { path, imported }, limit + 1);
    const rows: Row[] = changes.slice(0, limit).map((change) => new ChangeRow(this.scope, change));
    return changes.length > limit ? [...rows, paging.moreRow('Show more changes')] : rows;
  }
}
