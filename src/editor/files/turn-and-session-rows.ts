/** A session's changes under one row for each turn, or for each session that made some. */
import * as vscode from 'vscode';
import type { SessionGroup } from '../../changes/files/groups';
import type { Totals, TurnGroup } from '../../model/changed-file';
import type { Selection } from '../../model/scope';
import { NO_TURN, type Origin } from '../../model/session';
import { clipped, dotted, lines, oneLine } from '../plain-text';
import { kindOf, sessionIcon } from '../sessions/appearance';
import { contextOf, pageOf, type Paging, type Row, type RowItem } from '../tree/row';
import { PAGE_SIZES } from '../tree/view-context';
import {
  fullTime,
  lineCounts,
  living,
  originTitle,
  shortTime,
  spokenLineCounts,
  totalsNote,
} from '../wording';
import type { FilesContext } from './arrangement';
import type { SessionOwner } from './file-row';
import { changedRows, NO_CHANGES } from './group-rows';

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

const PROMPT_IN_ROW = 40;
const PROMPT_IN_TOOLTIP = 1000;
/** More sessions than this start collapsed. */
const OPEN_SESSIONS = 6;

export const sessionGroupKey = (id: string): string => `by:${id}`;

/** The rows under a session, in the chosen grouping. */
export async function groupedRows(
  context: FilesContext,
  owner: SessionOwner,
  paging: Paging,
): Promise<Row[]> {
  if (context.grouping === 'file') return changedRows(context, owner, paging);
  const groups = await (context.grouping === 'turn' ? groupsByTurn : groupsBySession)(context, owner);
  if (groups.length === 0) return [NO_CHANGES];
  return pageOf(groups, paging, PAGE_SIZES.sessions, (group) => new GroupingRow(context, group));
}

interface Group {
  key: string;
  owner: SessionOwner;
  totals: Totals;
  origins: Origin[];
  icon: string;
  note: string | null;
  explanation: string;
  expanded: boolean;
}

/** Newest first, so that the last prompt's work is in sight. */
async function groupsByTurn({ api, now }: FilesContext, { session }: SessionOwner): Promise<Group[]> {
  return (await api.turnGroups(session)).toReversed().map((group, index) => {
    const { turn, prompt, startedAt, totals } = group;
    return {
      key: `turn:${turn}`,
      owner: { session, narrowing: { turn }, title: turnTitle(group) },
      totals,
      origins: [],
      icon: turn === NO_TURN ? 'circle-large-outline' : 'comment',
      note: startedAt && shortTime(startedAt, now),
      explanation:
        turn === NO_TURN
          ? 'Nothing that was recorded ties these changes to a prompt.'
          : lines(clipped(prompt ?? turnTitle(group), PROMPT_IN_TOOLTIP), startedAt && fullTime(startedAt)),
      expanded: index === 0,
    };
  });
}

function turnTitle({ turn, prompt }: TurnGroup): string {
  if (turn === NO_TURN) return 'Outside any turn';
  return clipped(oneLine(prompt ?? ''), PROMPT_IN_ROW) || 'Prompt not recorded';
}

async function groupsBySession({ api }: FilesContext, owner: SessionOwner): Promise<Group[]> {
  const groups = await api.sessionGroups(owner.session);
  return groups.map((group) => {
    const { origin, session, totals } = group;
    return {
      key: sessionGroupKey(origin.id),
      owner: ownerOf(group, owner),
      totals,
      origins: living([origin]),
      icon: session ? sessionIcon(session) : 'trash',
      note: session && kindOf(session),
      explanation: lines(
        oneLine(originTitle(origin)),
        'What it changed itself, without the sessions it started.',
      ),
      expanded: groups.length <= OPEN_SESSIONS,
    };
  });
}

/** Nothing can be read through a deleted session, so its changes are reached from above. */
function ownerOf({ origin, session }: SessionGroup, above: SessionOwner): SessionOwner {
  const title = oneLine(originTitle(origin));
  return session
    ? { session: session.id, narrowing: { alone: true }, title }
    : { session: above.session, narrowing: { origin: origin.id }, title };
}

class GroupingRow implements Row {
  readonly key: string;
  readonly title: string;
  readonly origins: Origin[];
  readonly selection: Selection;

  constructor(
    private readonly context: FilesContext,
    private readonly group: Group,
  ) {
    this.key = group.key;
    this.title = group.owner.title;
    this.origins = group.origins;
    this.selection = { session: group.owner.session, ...group.owner.narrowing };
  }

  item(): RowItem {
    const { totals, note, explanation, icon, expanded } = this.group;
    const spoken = totalsNote(totals, spokenLineCounts);
    return {
      label: this.title,
      description: dotted(totalsNote(totals, lineCounts), note),
      tooltip: lines(explanation, spoken),
      accessibilityInformation: { label: dotted(this.title, spoken, note) },
      iconPath: new vscode.ThemeIcon(icon),
      collapsibleState: expanded ? Expanded : Collapsed,
      contextValue: contextOf('group', 'hasSelection', this.origins.length > 0 && 'hasOrigin'),
    };
  }

  children(paging: Paging): Promise<Row[]> {
    return changedRows(this.context, this.group.owner, paging);
  }
}
