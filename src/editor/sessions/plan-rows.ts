import * as vscode from 'vscode';
import type { TaskSummary } from '../../changes/tasks';
import type { Plans } from '../../service/sessions';
import { counted, dotted, lines, oneLine } from '../plain-text';
import { labelled, pageOf, type Row, type RowItem } from '../tree/row';
import { PAGE_SIZES, type ViewContext } from '../tree/view-context';
import { fullTime, shortTime } from '../wording';
import { membersOf, phaseOf, subjectOf } from './plan-wording';

const CHANGES_IN_TOOLTIP = 10;

/** Only where the agent's own word for an applied change says so. No other status is given a meaning. */
const isDone = ({ standing, status }: TaskSummary): boolean =>
  standing === 'applied' && (status === 'completed' || status === 'done');

export function planRows(context: ViewContext, { tasks, workspace }: Plans): Row[] {
  // A proposal that has its result is shown by that result.
  const moves = workspace.filter(({ answered }) => !answered);
  const applied = moves.filter(({ phase }) => phase === 'applied').length;
  const movesNote = dotted(
    applied > 0 && `${applied} applied`,
    moves.length > applied && `${moves.length - applied} proposed`,
  );
  return [
    ...listRow(
      labelled('Tasks', tasksNote(tasks), 'checklist', 'To-do items, as the agent reported them.'),
      tasks,
      taskRow,
    ),
    ...listRow(
      labelled(
        'Workspace changes',
        movesNote,
        'root-folder',
        'Changes of the folders that the session works in.',
      ),
      moves,
      (move) => moveRow(context, move),
    ),
  ];
}

function listRow<Item>(item: RowItem, items: Item[], rowOf: (item: Item) => Row): Row[] {
  if (items.length === 0) return [];
  const row: Row = {
    key: item.label as string,
    item: () => ({ ...item, collapsibleState: vscode.TreeItemCollapsibleState.Collapsed }),
    children: (paging) => Promise.resolve(pageOf(items, paging, PAGE_SIZES.plans, rowOf)),
  };
  return [row];
}

function tasksNote(tasks: TaskSummary[]): string {
  const standing = Object.groupBy(tasks, (task) => task.standing);
  const { applied = [], proposed = [], removed = [] } = standing;
  const done = applied.filter(isDone).length;
  return dotted(
    applied.length > 0 && (done > 0 ? `${done} of ${applied.length} done` : counted(applied.length, 'task')),
    proposed.length > 0 && `${proposed.length} proposed`,
    removed.length > 0 && `${removed.length} removed`,
  );
}

function taskRow(task: TaskSummary): Row {
  const { standing, status, pending, changes } = task;
  const title = oneLine(task.title);
  const description =
    standing === 'proposed'
      ? 'proposed, no result'
      : dotted(
          standing === 'removed' ? 'removed' : status && oneLine(status),
          pending.length > 0 && 'change proposed, no result',
        );
  const icons = { proposed: 'question', removed: 'circle-slash', applied: 'circle-large-outline' };
  const history = changes
    .slice(-CHANGES_IN_TOOLTIP)
    .map((change) =>
      dotted(fullTime(change.time), change.task.operation, phaseOf(change), ...membersOf(change)),
    );
  const item = labelled(
    title,
    description,
    isDone(task) ? 'pass' : icons[standing],
    lines(title, ...history),
  );
  return { key: `task:${task.id}`, item: () => item };
}

function moveRow({ workspace, now }: ViewContext, move: Plans['workspace'][number]): Row {
  const { change, reason } = move.workspace;
  const folders = [...(change.cwd === undefined ? [] : [change.cwd]), ...(change.workspaceRoots ?? [])];
  const target = [...new Set(folders)].map((folder) => workspace.shorten(folder) || '.').join(', ');
  const isProposal = move.phase === 'proposed';
  const item = labelled(
    subjectOf(move),
    dotted(isProposal && phaseOf(move), oneLine(target) || 'none', shortTime(move.time, now)),
    isProposal ? 'question' : 'arrow-right',
    lines(
      dotted(subjectOf(move), phaseOf(move), fullTime(move.time)),
      ...membersOf(move),
      reason && oneLine(reason),
    ),
  );
  return { key: `move:${move.event}`, item: () => item };
}
