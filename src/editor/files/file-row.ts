import * as vscode from 'vscode';
import { describeMixed, describeOutside } from '../../changes/wording';
import type { Change, ChangedFile } from '../../model/changed-file';
import type { Narrowing, Selection } from '../../model/scope';
import type { Origin } from '../../model/session';
import { type Comparison, openCommand } from '../diffs/open';
import { counted, dotted, lines, oneLine } from '../plain-text';
import { contextOf, type Paging, type Row, type RowItem } from '../tree/row';
import { PAGE_SIZES, type ViewContext } from '../tree/view-context';
import {
  ATTRIBUTIONS,
  lineCounts,
  livingOrigins,
  originTitle,
  remarkOf,
  sharedWithSentence,
  spokenLineCounts,
  unknownSentences,
} from '../wording';
import { ChangeRow } from './change-rows';
import { STATUSES, statusUri } from './status';

const { Checked, Unchecked } = vscode.TreeItemCheckboxState;

const ORIGINS_IN_TOOLTIP = 8;

export const OWN_LINES = 'own lines only';
export const WITH_OTHERS = "with others' lines";

/** Whose files a list holds: those of a session and its descendants, or nobody's. */
export interface Owner {
  readonly session: string | null;
  readonly narrowing?: Narrowing;
  readonly title: string;
  /** The files belong to one git operation, so their rows have no single changes to expand into. */
  readonly isGit?: boolean;
}

export type SessionOwner = Owner & { session: string };

export const fileKey = ({ path }: ChangedFile): string => `file:${path}`;

/** The diff that a file's row opens. Like the line counts, it leaves out others' lines in between where it can. */
export function comparisonOf(file: ChangedFile, whose: string): Comparison {
  const { own, path, previousPath } = file;
  if (own.kind !== 'merged') return recordedComparison(file, whose);
  const difference = { ...file, after: own.after, afterKey: own.afterKey };
  return { path, previousPath, difference, author: dotted(OWN_LINES, whose) };
}

/** The first recorded bytes against the last. */
function recordedComparison(file: ChangedFile, whose: string): Comparison {
  const { path, previousPath, imported, own } = file;
  const hasOthers = own.kind === 'merged' || (own.kind === 'mixed' && own.reason !== 'unknown');
  const author = dotted(imported && 'imported', hasOthers && WITH_OTHERS, whose);
  return { path, previousPath, difference: file, author };
}

export class FileRow implements Row {
  readonly key: string;
  readonly origins: Origin[];

  constructor(
    private readonly context: ViewContext,
    readonly owner: Owner,
    readonly file: ChangedFile,
    /** The parent row names the file's folder, so this row leaves it out. */
    private readonly inFolder = false,
  ) {
    this.key = fileKey(file);
    this.origins = livingOrigins(file.origins);
  }

  get selection(): Selection | undefined {
    const { session, narrowing, isGit } = this.owner;
    const { path, imported } = this.file;
    return session === null || isGit ? undefined : { session, ...narrowing, paths: [[path]], imported };
  }

  get comparison(): Comparison {
    return comparisonOf(this.file, this.owner.title);
  }

  get recorded(): Comparison {
    return recordedComparison(this.file, this.owner.title);
  }

  item(): RowItem {
    const { file } = this;
    const { workspace } = this.context;
    const { name, folder } = workspace.split(file.path);
    const status = STATUSES[file.status].word;
    const from = file.previousPath !== null && `from ${workspace.shorten(file.previousPath)}`;
    const notes = dotted(
      describeOutside(file),
      remarkOf(file),
      from,
      file.origins.length > 1 && counted(file.origins.length, 'session'),
      file.attribution !== 'exact' && file.attribution,
      this.origins.length < file.origins.length && 'by a deleted session',
    );
    return {
      label: name,
      description: dotted(!this.inFolder && folder, lineCounts(file), notes),
      tooltip: lines(
        file.path,
        dotted(status, from, spokenLineCounts(file), remarkOf(file), counted(file.changes, 'change')),
        ...unknownSentences(file),
        ...outsideSentences(file),
        file.attribution && ATTRIBUTIONS[file.attribution],
        file.imported && "Imported from the agent's history.",
        ...file.origins.slice(0, ORIGINS_IN_TOOLTIP).map((origin) => `By ${oneLine(originTitle(origin))}`),
        file.origins.length > ORIGINS_IN_TOOLTIP && `and ${file.origins.length - ORIGINS_IN_TOOLTIP} more`,
        sharedWithSentence(file.sharedWith),
      ),
      accessibilityInformation: { label: dotted(name, folder, status, spokenLineCounts(file), notes) },
      checkboxState: this.selection && {
        state: file.reviewed ? Checked : Unchecked,
        tooltip: file.reviewed ? 'Mark as Not Reviewed' : 'Mark as Reviewed',
        accessibilityInformation: { label: `${name} reviewed` },
      },
      resourceUri: statusUri(file.path, file.status),
      // Without this, a row that can be expanded gets a folder's icon.
      iconPath: vscode.ThemeIcon.File,
      collapsibleState: vscode.TreeItemCollapsibleState[this.owner.isGit ? 'None' : 'Collapsed'],
      command: openCommand(this.comparison),
      contextValue: contextOf(
        'file',
        this.selection !== undefined && 'hasSelection',
        file.own.kind === 'merged' && 'merged',
        this.origins.length > 0 && 'hasOrigin',
      ),
    };
  }

  changes(limit?: number): Promise<Change[]> {
    const { path, imported } = this.file;
    return this.context.api.changes(this.owner.session, { path, imported }, limit, this.owner.narrowing);
  }

  async children(paging: Paging): Promise<Row[]> {
    const limit = paging.limit(PAGE_SIZES.changes);
    const changes = await this.changes(limit + 1);
    const file = this.selection;
    const rows: Row[] = changes
      .slice(0, limit)
      .map(
        (change) =>
          new ChangeRow(this.context, change, file && { ...file, paths: undefined, receipt: change.id }),
      );
    return changes.length > limit ? [...rows, paging.moreRow('Show more changes')] : rows;
  }
}

function outsideSentences({ outside, own }: ChangedFile): (string | false)[] {
  return [
    outside.between && 'Someone else changed this file between two of these changes.',
    own.kind === 'merged' && "The diff and the line counts hold only this session's own lines.",
    own.kind === 'mixed' && describeMixed(own.reason),
    outside.since && 'Someone else has changed it since the last of these changes.',
  ];
}
