import * as vscode from 'vscode';
import type { Row } from './row';
import type { RowTree } from './row-tree';
import { Slot } from './slot';

/** A row as it is now, with its children if the editor has loaded them. */
export interface FreshRow {
  row: Row;
  children: FreshRow[] | undefined;
}

/** The slots to redraw, each with all below it. Undefined stands for the whole view. */
export type Changed = Slot[] | undefined;

/** The lists that the editor has loaded, and how they differ from the tree's rows of now. */
export class ShownRows {
  private readonly top: Pick<Slot, 'children' | 'loading'> = { children: undefined, loading: undefined };

  constructor(
    private readonly tree: RowTree,
    /** Called when a list was loaded during a refresh, which may have missed it. */
    private readonly onOutdated: () => void,
  ) {}

  loadedUnder(parent: Slot | undefined): Slot[] | undefined {
    return (parent ?? this.top).children;
  }

  /** A list is read once, however many ask for it meanwhile, so that they all get it at the same moment. */
  childrenOf(parent: Slot | undefined): Promise<Slot[]> {
    const owner = parent ?? this.top;
    if (owner.children) return Promise.resolve(owner.children);
    return (owner.loading ??= this.loadList(parent).finally(() => (owner.loading = undefined)));
  }

  /** The slot that the keys lead to. The lists on the way are loaded. */
  async slotAt(keys: readonly string[]): Promise<Slot | undefined> {
    let slot: Slot | undefined;
    for (const key of keys) {
      slot = (await this.childrenOf(slot)).find(({ row }) => row.key === key);
      if (!slot) break;
    }
    return slot;
  }

  /** Reads every loaded list again, and changes nothing. */
  read(): Promise<FreshRow[] | undefined> {
    return this.readList(undefined, this.top.children);
  }

  /** Puts the rows into their slots, and returns what the editor has to redraw. */
  update(fresh: FreshRow[] | undefined): Changed {
    const changed = this.updateList(undefined, fresh);
    for (const slot of changed ?? this.top.children ?? []) forgetCollapsedLists(slot);
    return changed;
  }

  private async loadList(parent: Slot | undefined): Promise<Slot[]> {
    const [parentRow, refreshes] = [parent?.row, this.tree.refreshes];
    const rows = await this.tree.getChildren(parentRow);
    const slots = rows.map((row) => new Slot(parent, row, appearanceOf(row)));
    (parent ?? this.top).children = slots;
    if (parentRow !== parent?.row || refreshes !== this.tree.refreshes) this.onOutdated();
    return slots;
  }

  private async readList(
    parent: Row | undefined,
    shown: Slot[] | undefined,
  ): Promise<FreshRow[] | undefined> {
    if (!shown) return undefined;
    const slots = byKey(shown);
    const rows = await this.tree.getChildren(parent);
    return Promise.all(
      rows.map(async (row) => ({ row, children: await this.readList(row, slots.get(row.key)?.children) })),
    );
  }

  /** Returns undefined if rows came, went or moved, which only a redraw of their parent can show. */
  private updateList(parent: Slot | undefined, fresh: FreshRow[] | undefined): Changed {
    const owner = parent ?? this.top;
    const shown = owner.children;
    if (shown && !fresh) this.onOutdated();
    if (!shown || !fresh) return [];

    const slots = byKey(shown);
    const changed: Slot[] = [];
    owner.children = fresh.map(({ row, children }) => {
      const appearance = appearanceOf(row);
      const slot = slots.get(row.key) ?? new Slot(parent, row, appearance);
      const below = this.updateList(slot, children);
      changed.push(...(below && appearance === slot.appearance ? below : [slot]));
      slot.row = row;
      slot.appearance = appearance;
      return slot;
    });
    const isSameList =
      fresh.length === shown.length && owner.children.every((slot, at) => slot === shown[at]);
    return isSameList ? changed : undefined;
  }
}

const byKey = (slots: Slot[]): Map<string, Slot> => new Map(slots.map((slot) => [slot.row.key, slot]));

/** A redraw makes the editor forget what is under a collapsed row, so later refreshes need not read it. */
function forgetCollapsedLists(slot: Slot): void {
  if (slot.isCollapsed) slot.children = undefined;
  slot.children?.forEach(forgetCollapsedLists);
}

function appearanceOf(row: Row): string {
  return JSON.stringify(row.item(), function (this: Record<string, unknown>, name, json: unknown) {
    // The JSON of a URI includes its caches, and that of Markdown may leave out its text.
    const value = this[name];
    if (value instanceof vscode.Uri) return value.toString();
    return value instanceof vscode.MarkdownString ? value.value : json;
  });
}
