import * as vscode from 'vscode';
import type { Change } from '../../model/changed-file';
import { isDoubtful, sharedWith, type UnknownChange } from '../../model/receipt';
import type { Selection } from '../../model/scope';
import type { Origin } from '../../model/session';
import { type Comparison, openCommand } from '../diffs/open';
import { clipped, dotted, lines, oneLine } from '../plain-text';
import { contextOf, type Row, type RowItem } from '../tree/row';
import type { ViewContext } from '../tree/view-context';
import {
  ATTRIBUTIONS,
  fullTime,
  livingOrigins,
  OPERATIONS,
  originTitle,
  remarkOf,
  sharedWithSentence,
  shortTime,
  spokenLineCounts,
  unknownSentences,
} from '../wording';

const COMMAND_IN_ROW = 32;
export const COMMAND_IN_TOOLTIP = 1000;

export class ChangeRow implements Row {
  readonly key: string;
  readonly origins: Origin[];

  constructor(
    private readonly context: ViewContext,
    readonly change: Change,
    readonly selection?: Selection,
  ) {
    this.key = `change:${change.id}`;
    this.origins = livingOrigins([change.origin]);
  }

  get comparison(): Comparison {
    const { path, movedFrom, time } = this.change;
    const author = dotted(this.action, this.origin, shortTime(time, this.context.now));
    return { path, previousPath: movedFrom, difference: this.change, author };
  }

  item(): RowItem {
    const { change, action, origin } = this;
    const { word, icon } = OPERATIONS[change.operation];
    const label = change.command ? `${action}  ${clipped(oneLine(change.command), COMMAND_IN_ROW)}` : action;
    const description = dotted(
      origin,
      change.attribution !== 'exact' && change.attribution,
      change.gitOperation && `git ${change.gitOperation}`,
      remarkOf(change),
      shortTime(change.time, this.context.now),
    );
    return {
      label,
      description,
      tooltip: lines(
        dotted(word, spokenLineCounts(change), remarkOf(change)),
        ...unknownSentences(change),
        dotted(change.tool, origin, fullTime(change.time)),
        change.attribution && ATTRIBUTIONS[change.attribution],
        sharedWithSentence(sharedWith([change])),
        change.command && clipped(change.command, COMMAND_IN_TOOLTIP),
      ),
      accessibilityInformation: {
        label: dotted(label, change.tool !== null && word, spokenLineCounts(change), description),
      },
      iconPath: new vscode.ThemeIcon(icon),
      command: openCommand(this.comparison),
      contextValue: contextOf(
        'change',
        this.selection !== undefined && 'hasSelection',
        this.selection !== undefined && isDoubtful(change) && 'doubtful',
        this.origins.length > 0 && 'hasOrigin',
      ),
    };
  }

  private get action(): string {
    return oneLine(this.change.tool ?? OPERATIONS[this.change.operation].word);
  }

  private get origin(): string | null {
    return this.change.origin && oneLine(originTitle(this.change.origin));
  }
}

/** A call that may have changed files unseen. It has a reason, and no path. */
export class UnknownChangeRow implements Row {
  readonly key: string;
  readonly origins: Origin[];

  constructor(
    private readonly context: ViewContext,
    readonly change: UnknownChange,
  ) {
    this.key = `unknown:${change.call}`;
    this.origins = livingOrigins([change.origin]);
  }

  item(): RowItem {
    const { tool, command, reason, origin, time } = this.change;
    const label = 'Unknown change';
    const by = oneLine(originTitle(origin));
    const description = dotted(oneLine(tool), oneLine(reason), by, shortTime(time, this.context.now));
    return {
      label,
      description,
      tooltip: lines(
        'This call may have changed files that are not listed.',
        reason,
        dotted(tool, by, fullTime(time)),
        command && clipped(command, COMMAND_IN_TOOLTIP),
      ),
      accessibilityInformation: { label: dotted(label, description) },
      iconPath: new vscode.ThemeIcon('warning'),
      contextValue: contextOf('unknownChange', this.origins.length > 0 && 'hasOrigin'),
    };
  }
}
