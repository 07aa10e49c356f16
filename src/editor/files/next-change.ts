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
type Stop = FileRow | ChangeRow;

const MESSAGE_MS = 3000;

const isStop = (row: Row): row is Stop => row instanceof FileRow || row instanceof ChangeRow;

export function registerNextChange(host: Host, { tree, selection }: LedgerView): void {
  async function step(direction: Direction): Promise<void> {
    const from = (await selection.current()) ?? (await tree.getChildren())[0];
    const stop = from && (await stopAfter(tree, from, direction));
    if (!stop) return void vscode.window.setStatusBarMessage(`There is no ${direction} change.`, MESSAGE_MS);
    await selection.select(stop);
    await openComparison(stop.comparison);
  }

  // A key that is held down starts each step from where the last one ended.
  let last: Promise<unknown> = Promise.resolve();
  for (const direction of ['next', 'previous'] as const)
    host.command(`${direction}Change`, () => (last = last.then(() => host.attempt(() => step(direction)))));
}

async function stopAfter(tree: RowTree, from: Row, direction: Direction): Promise<Stop | undefined> {
  if (!isStop(from) && (direction === 'next' || !tree.getParent(from))) {
    const inside = await firstStop(tree, [from], direction);
    if (inside) return inside;
  }
  for (let row = from, parent; (parent = tree.getParent(row)); row = parent) {
    const siblings = await tree.childrenPast(parent, row);
    const index = siblings.findIndex(({ key }) => key === row.key);
    const beyond = direction === 'next' ? siblings.slice(index + 1) : siblings.slice(0, Math.max(index, 0));
    const stop = await firstStop(tree, beyond, direction);
    if (stop) return stop;
    if (direction === 'previous' && isStop(parent)) return parent;
  }
  return undefined;
}

async function firstStop(tree: RowTree, rows: Row[], direction: Direction): Promise<Stop | undefined> {
  for (const row of direction === 'next' ? rows : rows.toReversed()) {
    const stop = isStop(row) ? row : await firstStop(tree, await tree.getChildren(row), direction);
    if (stop) return stop;
  }
  return undefined;
}
