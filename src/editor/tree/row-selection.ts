import * as vscode from 'vscode';
import { withRedrawLock } from '../redraw-lock';
import type { Drawing } from './drawing';
import type { Redraws } from './redraws';
import type { Row } from './row';
import type { RowTree } from './row-tree';
import type { ShownRows } from './shown-rows';

interface RevealOptions {
  /** Gives the row the keyboard's focus, and so the view too. */
  focus?: boolean;
  expand?: boolean;
}

/** Reads and moves a view's selection. */
export class RowSelection {
  constructor(
    private readonly tree: RowTree,
    private readonly shown: ShownRows,
    private readonly drawing: Drawing,
    private readonly redraws: Redraws,
  ) {}

  /** The selected row as it is now, or its nearest ancestor if it has gone. */
  async current(): Promise<Row | undefined> {
    const [slot] = this.drawing.view.selection;
    return slot && this.tree.find(this.tree.keysOf(slot.row));
  }

  select(row: Row, options?: RevealOptions): Promise<void> {
    return this.reveal(row, { select: true, ...options });
  }

  expand(row: Row): Promise<void> {
    return this.reveal(row, { select: false, expand: true });
  }

  /** The editor drops a reveal during a redraw, and a hidden view puts off its redraws. So it is shown first. */
  private async reveal(row: Row, options: RevealOptions & { select: boolean }): Promise<void> {
    const { view, viewId } = this.drawing;
    if (!view.visible) await vscode.commands.executeCommand(`${viewId}.focus`, { preserveFocus: true });
    const keys = this.tree.keysOf(row);
    // The row may be newer than the last refresh.
    if (!(await this.shown.slotAt(keys))) this.redraws.request();
    await this.redraws.catchUp();
    await withRedrawLock(async () => {
      const slot = await this.shown.slotAt(keys);
      if (slot) await view.reveal(slot, options);
    });
  }
}
