import * as vscode from 'vscode';
import { nextTick } from 'node:process';
import { Probe, redrawsHaveEnded } from './probe';
import type { RowTree } from './row-tree';
import type { Changed, FreshRow, ShownRows } from './shown-rows';
import type { Slot } from './slot';

/**
 * The editor's view of the shown rows.
 *
 * To redraw a row, the extension host forgets all rows below it until the window asks for them again. Meanwhile it
 * drops their ticks, and runs their commands without a row. So a redraw here hands those rows back at once, before
 * the host can receive another message.
 */
export class Drawing implements vscode.TreeDataProvider<Slot | Probe> {
  private readonly changed = new vscode.EventEmitter<Changed>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly viewWithProbes: vscode.TreeView<Slot | Probe>;
  private readonly disposables: { dispose(): unknown }[];

  constructor(
    readonly viewId: string,
    private readonly tree: RowTree,
    private readonly shown: ShownRows,
  ) {
    this.viewWithProbes = vscode.window.createTreeView(viewId, {
      treeDataProvider: this,
      showCollapseAll: true,
      manageCheckboxStateManually: true,
    });
    this.disposables = [
      this.view.onDidCollapseElement(({ element }) => (element.isCollapsed = true)),
      this.view.onDidExpandElement(({ element }) => (element.isCollapsed = false)),
      this.view,
      this.changed,
    ];
  }

  /** A probe is never listed, so the view's events and selection hold only slots. */
  get view(): vscode.TreeView<Slot> {
    return this.viewWithProbes as vscode.TreeView<Slot>;
  }

  getTreeItem(element: Slot | Probe): vscode.TreeItem {
    if (element instanceof Probe) throw new Error('A probe has no item.');
    return this.tree.getTreeItem(element.row);
  }

  getParent(element: Slot | Probe): vscode.ProviderResult<Slot> {
    return element instanceof Probe ? element.parent() : element.parent;
  }

  getChildren(parent?: Slot): Promise<Slot[]> {
    return this.shown.childrenOf(parent);
  }

  /** Redraws what differs from these rows. Resolves when the window has done so, to whether anything differed. */
  async show(fresh: FreshRow[] | undefined): Promise<boolean> {
    const changed = this.shown.update(fresh);
    if (changed?.length === 0) return false;

    const levels = this.listsBelow(changed ?? [undefined]).map((firstSlots) =>
      firstSlots.map((slot) => ({ slot, probe: new Probe(this.viewWithProbes) })),
    );
    await Promise.all(levels.flat().map(({ probe }) => probe.waiting));
    this.changed.fire(changed);
    for (const level of levels) {
      await pendingPromisesHaveRun();
      for (const { slot, probe } of level) probe.fetchListOf(slot);
    }
    await redrawsHaveEnded(this.viewWithProbes);
    return true;
  }

  dispose(): void {
    for (const disposable of this.disposables) disposable.dispose();
  }

  /** The first slot of each loaded list, level by level, because a list can be fetched only after its parent's. */
  private listsBelow(parents: (Slot | undefined)[]): Slot[][] {
    const lists = parents.map((parent) => this.shown.loadedUnder(parent) ?? []);
    const firstSlots = lists.flatMap((list) => list.slice(0, 1));
    return firstSlots.length > 0 ? [firstSlots, ...this.listsBelow(lists.flat())] : [];
  }
}

/** Unlike a timer, this lets no message in. */
const pendingPromisesHaveRun = (): Promise<void> => new Promise((resolve) => nextTick(resolve));
