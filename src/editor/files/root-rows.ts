import * as vscode from 'vscode';
import { agentTitle } from '../../agents/connectors';
import type { SessionRecord } from '../../ledger/model';
import type { FilesChanged, Totals } from '../../review/model';
import type { RootSummary } from '../../service/api';
import { counted, dotted, lines, oneLine } from '../plain-text';
import { NoteRow, type Paging, type Row, type RowItem } from '../tree/row';
import { fullTime, lineCounts, shortTime, spokenLineCounts } from '../wording';
import { UnknownChangeRow } from './change-rows';
import { FileRow } from './file-row';
import { type Owner, PAGE_SIZES, type Scope } from './scope';

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

/** This workspace's roots, newest first, and then the changes that belong to none. */
export async function topRows(scope: Scope, paging: Paging): Promise<Row[]> {
  const folders = scope.workspace.paths;
  const [{ roots, more }, unattributed] = await Promise.all([
    scope.api.roots({ folders, limit: paging.limit(PAGE_SIZES.roots) }),
    scope.api.unattributed(folders, 0),
  ]);
  const rows: Row[] = roots.map((root, index) => new RootRow(scope, root, index === 0));
  if (more) rows.push(paging.moreRow('Show more sessions'));
  if (unattributed.totals.files > 0) rows.push(new UnattributedRow(scope, unattributed.totals));
  return rows;
}

export class RootRow implements Row {
  readonly key: string;

  constructor(
    private readonly scope: Scope,
    readonly summary: RootSummary,
    private readonly newest: boolean,
  ) {
    this.key = `root:${summary.session.id}`;
  }

  item(): RowItem {
    const { session, totals, forkOf } = this.summary;
    const title = oneLine(session.title);
    const agent = agentTitle(session.source) ?? oneLine(session.harness ?? session.source);
    const fork = session.fork && (forkOf === null ? 'fork' : `fork of ${oneLine(forkOf)}`);
    const mode = modeNote(session, this.scope.now);
    return {
      label: title,
      description: dotted(agent, totalsNote(totals, lineCounts), mode, fork),
      tooltip: lines(
        title,
        dotted(agent, totalsNote(totals, spokenLineCounts), fork),
        modeSentence(session),
        session.cwd,
        `Last active ${fullTime(session.lastActivity)}`,
      ),
      accessibilityInformation: {
        label: dotted(title, agent, totalsNote(totals, spokenLineCounts), mode, fork),
      },
      iconPath: new vscode.ThemeIcon(session.fork ? 'repo-forked' : 'comment-discussion'),
      collapsibleState: this.newest ? Expanded : Collapsed,
      contextValue: 'root',
    };
  }

  async children(paging: Paging): Promise<Row[]> {
    const { id, title } = this.summary.session;
    const files = await this.scope.api.files(id, paging.limit(PAGE_SIZES.files));
    return fileRows(this.scope, { root: id, title }, files, paging);
  }
}

class UnattributedRow implements Row {
  readonly key = 'unattributed';
  private readonly owner: Owner = { root: null, title: 'Unattributed' };

  constructor(
    private readonly scope: Scope,
    private readonly totals: Totals,
  ) {}

  item(): RowItem {
    return {
      label: this.owner.title,
      description: totalsNote(this.totals, lineCounts),
      tooltip: 'Changes that were reported without a session, or as not made by the agent.',
      accessibilityInformation: {
        label: dotted(this.owner.title, totalsNote(this.totals, spokenLineCounts)),
      },
      iconPath: new vscode.ThemeIcon('question'),
      collapsibleState: Collapsed,
      contextValue: 'unattributed',
    };
  }

  async children(paging: Paging): Promise<Row[]> {
    const files = await this.scope.api.unattributed(
      this.scope.workspace.paths,
      paging.limit(PAGE_SIZES.files),
    );
    return fileRows(this.scope, this.owner, files, paging);
  }
}

function fileRows(
  scope: Scope,
  owner: Owner,
  { files, unknown, totals }: FilesChanged,
  paging: Paging,
): Row[] {
  const shownUnknown = unknown.slice(0, paging.limit(PAGE_SIZES.files));
  const rows: Row[] = [
    ...files.map((file) => new FileRow(scope, owner, file)),
    ...shownUnknown.map((change) => new UnknownChangeRow(scope, change)),
  ];
  const hidden = totals.files + unknown.length - rows.length;
  if (hidden > 0) rows.push(paging.moreRow(`Show more files (${hidden} left)`));
  return rows.length > 0 ? rows : [new NoteRow('No recorded changes')];
}

function totalsNote(totals: Totals, wordCounts: (totals: Totals) => string): string {
  const files = totals.files === 0 ? 'no files' : `${counted(totals.files, 'file')} ${wordCounts(totals)}`;
  return dotted(files.trimEnd(), totals.unknown > 0 && counted(totals.unknown, 'unknown change'));
}

function modeNote({ mode, epochStart }: SessionRecord, now: Date): string | null {
  if (mode === 'full') return null;
  return mode === 'partial' && epochStart !== null ? `partial since ${shortTime(epochStart, now)}` : mode;
}

function modeSentence({ mode, epochStart }: SessionRecord): string | null {
  if (mode === 'full') return null;
  return mode === 'partial' && epochStart !== null
    ? `Partial: changes made before ${fullTime(epochStart)} may be missing.`
    : 'Legacy: it began before it was recorded, so its changes and subagents may be missing.';
}
