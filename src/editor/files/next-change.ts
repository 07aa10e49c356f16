/** Next and previous change: a walk through the selected root's files, in the order of the view. */
import * as vscode from 'vscode';
import { openComparison } from '../diffs/open';
import type { Host } from '../host';
import type { LedgerView } from '../tree/ledger-view';
import type { Row } from '../tree/row';
import type { RowTree } from '../tree/row-tree';
import { ChangeRow } from './change-rows';
import { FileRow } from './file-row';

type Direction = 'next' | 'previous';
type OpenableRow = FileRow | ChangeRow;

/** The argument of the keys that are bound in the view. */
interface MoveOptions {
  preserveFocus?: boolean;
}

const MESSAGE_MS = 3000;

const isOpenable = (row: Row): row is OpenableRow => row instanceof FileRow || row instanceof ChangeRow;

export function registerNextChange(host: Host, { tree, selection }: LedgerView): void {
  async function move(direction: Direction, staysInView: boolean): Promise<void> {
    const from = (await selection.current()) ?? (await tree.getChildren())[0];
    const found = from && (await nextOpenableRow(tree, from, direction));
    if (!found) return void vscode.window.setStatusBarMessage(`There is no ${direction} change.`, MESSAGE_MS);
    // The editor cannot move a view's focused row without focusing the view, so the focus is handed back.
    await selection.select(found, { focus: true });
    if (!staysInView) await vscode.commands.executeCommand('workbench.action.focusActiveEditorGroup');
    await openComparison(found.comparison, { preserveFocus: staysInView });
  }

  // Moves are queued, so that with a key held down each starts from where the last one ended.
  let lastMove: Promise<unknown> = Promise.resolve();
  let movesFromEditor = 0;

  async function enqueue(direction: Direction, options?: MoveOptions): Promise<void> {
    // During a move from the editor the view has the focus for a moment, and a key may be pressed just then.
    const staysInView = options?.preserveFocus === true && movesFromEditor === 0;
    if (!staysInView) movesFromEditor++;
    await (lastMove = lastMove.then(() => host.attempt(() => move(direction, staysInView))));
    if (!staysInView) movesFromEditor--;
  }

  for (const direction of ['next', 'previous'] as const)
    host.command(`${direction}Change`, (options?: MoveOptions) => enqueue(direction, options));
}

async function nextOpenableRow(
  tree: RowTree,
  from: Row,
  direction: Direction,
): Promise<OpenableRow | undefined> {
  if (!isOpenable(from) && (direction === 'next' || !tree.getParent(from))) {
    const inside = await firstOpenableRow(tree, [from], direction);
    if (inside) return inside;
  }
  for (let row = from, parent; (parent = tree.getParent(row)); row = parent) {
    const siblings = await tree.childrenPast(parent, row);
    const index = siblings.findIndex(({ key }) => key === row.key);
    const beyond = direction === 'next' ? siblings.slice(index + 1) : siblings.slice(0, Math.max(index, 0));
    const found = await firstOpenableRow(tree, beyond, direction);
    if (found) return found;
    if (direction === 'previous' && isOpenable(parent)) return parent;
  }
  return undefined;
}

async function firstOpenableRow(
  tree: RowTree,
  rows: Row[],
  direction: Direction,
): Promise<OpenableRow | undefined> {
  for (const row of direction === 'next' ? rows : rows.toReversed()) {
    const found = isOpenable(row)
      ? row
      : await firstOpenableRow(tree, await tree.getChildren(row), direction);
    if (found) return found;
  }
  return undefined;
}
