/** The rows under a session for its tasks and for its changes of working folder. */
import * as vscode from 'vscode';
import type { TaskSummary } from '../../changes/tasks';
import type { Plans } from '../../service/sessions';
import { counted, dotted, lines, oneLine } from '../plain-text';
import { labelled, pageOf, type Row, type RowItem } from '../tree/row';
import { PAGE_SIZES, type ViewContext } from '../tree/view-context';
import { fullTime, shortTime } from '../wording';
import { membersOf, phaseOf, subjectOf } from './plan-wording';

const CHANGES_IN_TOOLTIP = 10;

/** A task is done only if an applied change gave it one of these two statuses. We interpret no other status. */
const isDone = ({ standing, status }: TaskSummary): boolean =>
  standing === 'applied' && (status === 'completed' || status === 'done');

export function planRows(context: ViewContext, { tasks, workspace }: Plans): Row[] {
  // A proposal that has been answered is left out, because the answer has a row of its own.
  const workspaceChanges = workspace.filter(({ answered }) => !answered);
  const applied = workspaceChanges.filter(({ phase }) => phase === 'applied').length;
  const workspaceNote = dotted(
    applied > 0 && `${applied} applied`,
    workspaceChanges.length > applied && `${workspaceChanges.length - applied} proposed`,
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
        workspaceNote,
        'root-folder',
        'Changes of the folders that the session works in.',
      ),
      workspaceChanges,
      (workspaceChange) => workspaceChangeRow(context, workspaceChange),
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

function workspaceChangeRow(
  { workspace, now }: ViewContext,
  workspaceChange: Plans['workspace'][number],
): Row {
  const { change, reason } = workspaceChange.workspace;
  const folders = [...(change.cwd === undefined ? [] : [change.cwd]), ...(change.workspaceRoots ?? [])];
  const target = [...new Set(folders)].map((folder) => workspace.shorten(folder) || '.').join(', ');
  const isProposal = workspaceChange.phase === 'proposed';
  const item = labelled(
    subjectOf(workspaceChange),
    dotted(
      isProposal && phaseOf(workspaceChange),
      oneLine(target) || 'none',
      shortTime(workspaceChange.time, now),
    ),
    isProposal ? 'question' : 'arrow-right',
    lines(
      dotted(subjectOf(workspaceChange), phaseOf(workspaceChange), fullTime(workspaceChange.time)),
      ...membersOf(workspaceChange),
      reason && oneLine(reason),
    ),
  );
  return { key: `move:${workspaceChange.event}`, item: () => item };
}
