import type * as vscode from 'vscode';
import { setTimeout } from 'node:timers/promises';
import type { Row } from './row';
import type { RowTree } from './row-tree';

const REVEAL_ATTEMPTS = 10;
const RETRY_MS = 200;

/**
 * A view's selection, also while the view is being redrawn, as it often is while an agent works.
 * During a redraw the editor reports no selection, and either drops a `reveal` or rejects it.
 */
export class RowSelection {
  private lastSelected: Row | undefined;
  private readonly listener: vscode.Disposable;

  constructor(
    private readonly tree: RowTree,
    private readonly view: vscode.TreeView<Row>,
  ) {
    this.listener = view.onDidChangeSelection(({ selection }) => (this.lastSelected = selection[0]));
  }

  async current(): Promise<Row | undefined> {
    const { tree, view, lastSelected } = this;
    return view.selection[0] ?? (lastSelected && tree.find(tree.keysOf(lastSelected)));
  }

  async select(row: Row, options?: { focus: boolean; expand: boolean }): Promise<void> {
    await this.tree.withRefreshPostponed(() => this.reveal(row, { select: true, ...options }));
    this.lastSelected = row;
  }

  expand(row: Row): Promise<void> {
    return this.tree.withRefreshPostponed(() => this.reveal(row, { select: false, expand: true }));
  }

  dispose(): void {
    this.listener.dispose();
  }

  /**
   * Retries, because postponing our refreshes is not enough: the editor also redraws a hidden view when it shows it.
   */
  private async reveal(row: Row, options: { select: boolean; expand?: boolean }): Promise<void> {
    for (let attempt = 1; attempt < REVEAL_ATTEMPTS; attempt++) {
      try {
        await this.view.reveal(row, options);
        if (!options.select || this.view.selection.some((each) => this.tree.isSame(each, row))) return;
      } catch {
        // An error that no redraw caused will come again on the last attempt, which throws it.
      }
      await setTimeout(RETRY_MS);
    }
    await this.view.reveal(row, options);
  }
}
