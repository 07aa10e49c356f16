/** One owner's files, as a list or in folders. */
import * as vscode from 'vscode';
import type { ChangedFolder, Level } from '../../changes/files/folder-tree';
import type { FileGroup } from '../../changes/files/live-and-imported';
import type { Totals } from '../../model/changed-file';
import type { Selection } from '../../model/scope';
import { spokenStanding, standingNote, warningNote } from '../fate-wording';
import { dotted, lines } from '../plain-text';
import type { Paging, Row, RowItem } from '../tree/row';
import { PAGE_SIZES } from '../tree/view-context';
import type { FilesContext } from './arrangement';
import { FileRow, type SessionOwner } from './file-row';
import { statusUri } from './status';

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

export interface FileList {
  context: FilesContext;
  owner: SessionOwner;
  group: FileGroup;
  totals: Totals;
}

/** The first rows of a list, and how many it has in all. */
interface Page {
  rows: Row[];
  total: number;
}

export function withMoreFiles({ rows, total }: Page, paging: Paging): Row[] {
  const left = total - rows.length;
  return left > 0 ? [...rows, paging.moreRow(`Show more files (${left} left)`)] : [...rows];
}

export async function filePage(list: FileList, limit: number): Promise<Page> {
  const { context, owner, group, totals } = list;
  if (context.layout === 'tree') return folderPage(list, { workspace: context.workspace.paths ?? [] }, limit);
  const { files } = await context.api.filesInGroup(owner.session, group, limit, owner.narrowing);
  return { rows: files.map((file) => new FileRow(context, owner, file)), total: totals.files };
}

async function folderPage(list: FileList, level: Level, limit: number): Promise<Page> {
  const { context, owner, group } = list;
  const { folders, files, total } = await context.api.folderContents(
    owner.session,
    group,
    level,
    limit,
    owner.narrowing,
  );
  const rows = [
    ...folders.map((folder) => new FolderRow(list, folder)),
    ...files.map((file) => new FileRow(context, owner, file, 'folder' in level)),
  ];
  return { rows, total };
}

export class FolderRow implements Row {
  readonly key: string;
  readonly path: string;
  readonly selection: Selection;

  constructor(
    private readonly list: FileList,
    private readonly folder: ChangedFolder,
  ) {
    const { session, narrowing } = list.owner;
    this.path = folder.path;
    this.key = `folder:${folder.path}`;
    this.selection = { session, ...narrowing, paths: [[folder.path]], imported: list.group === 'imported' };
  }

  get title(): string {
    return dotted(this.folder.name, this.list.owner.title);
  }

  get waits(): boolean {
    return this.folder.fates.waiting.files > 0;
  }

  item(): RowItem {
    const { name, path, totals, fates } = this.folder;
    const spoken = [...spokenStanding(totals, fates), warningNote(fates)];
    return {
      label: name,
      description: dotted(standingNote(totals, fates), warningNote(fates)),
      tooltip: lines(path, ...spoken),
      accessibilityInformation: { label: dotted(name, 'folder', ...spoken) },
      resourceUri: statusUri(path),
      iconPath: vscode.ThemeIcon.Folder,
      // In a long list folders start collapsed, because expanded folders would load all their files at once.
      collapsibleState: this.list.totals.files <= PAGE_SIZES.files ? Expanded : Collapsed,
      contextValue: 'folder group hasSelection',
    };
  }

  async children(paging: Paging): Promise<Row[]> {
    const page = await folderPage(this.list, { folder: this.path }, paging.limit(PAGE_SIZES.files));
    return withMoreFiles(page, paging);
  }
}
