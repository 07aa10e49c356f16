import * as vscode from 'vscode';
import type { RootSummary } from '../../changes/files/files-changed';
import type { Totals } from '../../model/changed-file';
import type { SessionRecord } from '../../model/session';
import { counted, dotted, lines, oneLine } from '../plain-text';
import { sessionContext, sessionIcon, sessionKey } from '../sessions/appearance';
import { ActionRow, type Paging, type Row, type RowItem } from '../tree/row';
import { PAGE_SIZES, type ViewContext } from '../tree/view-context';
import {
  agentOf,
  forkNote,
  fullTime,
  lineCounts,
  modeNote,
  modeSentence,
  spokenLineCounts,
  totalsNote,
} from '../wording';
import type { FilesContext } from './arrangement';
import { withMoreFiles } from './file-list';
import { FileRow, type Owner } from './file-row';
import { groupedRows } from './turn-and-session-rows';

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

/** The roots, newest first, and then the changes that belong to none. */
export async function topRows(context: FilesContext, paging: Paging): Promise<Row[]> {
  const [{ roots, more }, unattributed] = await Promise.all([
    context.api.roots({ ...context.filter, limit: paging.limit(PAGE_SIZES.roots) }),
    context.api.unattributed(context.filter.folders, 0),
  ]);
  const rows: Row[] = roots.map((root, index) => new RootRow(context, root, index === 0));
  if (more) rows.push(paging.moreRow('Show more sessions'));
  if (unattributed.totals.files > 0) rows.push(new UnattributedRow(context, unattributed.totals));
  return rows;
}

/** The rows of a view that is narrowed to one session: that session, and a row that shows all sessions again. */
export function narrowedRows(context: FilesContext, summary: RootSummary): Row[] {
  return [
    new NarrowedRow(context, summary, true),
    new ActionRow('widen', 'clear-all', {
      title: 'Show All Sessions',
      command: 'agentLineage.clearNarrowing',
    }),
  ];
}

class RootRow implements Row {
  readonly origins: SessionRecord[];

  constructor(
    private readonly context: FilesContext,
    readonly summary: RootSummary,
    private readonly expanded: boolean,
  ) {
    this.origins = [summary.session];
  }

  get key(): string {
    return sessionKey(this.summary.session.id);
  }

  item(): RowItem {
    const { session, totals, fates, forkOf } = this.summary;
    const unreviewed = fates.waiting.files;
    const title = oneLine(session.title);
    const agent = session.edge === 'task_spawn' ? 'subagent' : agentOf(session);
    const fork = forkNote(session, forkOf);
    const notes = dotted(modeNote(session, this.context.now), fork, session.archived && 'archived');
    return {
      label: title,
      description: dotted(agent, totalsNote(totals, lineCounts), notes),
      tooltip: lines(
        title,
        dotted(agent, totalsNote(totals, spokenLineCounts), fork),
        unreviewed > 0 && `${counted(unreviewed, 'file')} to review`,
        modeSentence(session),
        session.cwd,
        `Last active ${fullTime(session.lastActivity)}`,
      ),
      accessibilityInformation: { label: dotted(title, agent, totalsNote(totals, spokenLineCounts), notes) },
      iconPath: new vscode.ThemeIcon(sessionIcon(session)),
      collapsibleState: this.expanded ? Expanded : Collapsed,
      contextValue: `${sessionContext(session)} hasOrigin`,
    };
  }

  children(paging: Paging): Promise<Row[]> {
    const { id, title } = this.summary.session;
    return groupedRows(this.context, { session: id, title }, paging);
  }
}

/** This row has a key of its own, so that it starts expanded even if the same root was collapsed in the full list. */
class NarrowedRow extends RootRow {
  override get key(): string {
    return `only:${super.key}`;
  }
}

class UnattributedRow implements Row {
  readonly key = 'unattributed';
  private readonly owner: Owner = { session: null, title: 'Unattributed' };

  constructor(
    private readonly context: ViewContext,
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
    const { context, owner } = this;
    const { files, totals } = await context.api.unattributed(
      context.filter.folders,
      paging.limit(PAGE_SIZES.files),
    );
    const rows = files.map((file) => new FileRow(context, owner, file));
    return withMoreFiles({ rows, total: totals.files }, paging);
  }
}
