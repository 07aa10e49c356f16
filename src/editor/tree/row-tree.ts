import * as vscode from 'vscode';
import { messageOf } from '../../model/refusal';
import { ActionRow, NoteRow, type Paging, type Row } from './row';

const TOP = '';
const MORE = 'more:';

/** Reads rows of any kind, afresh on every call. It gives them stable ids, and remembers how far each list is paged. */
export class RowTree {
  private readonly refreshed = new vscode.EventEmitter<void>();
  /** Fires on every refresh, whether or not a row will differ. */
  readonly onDidRefresh = this.refreshed.event;

  private readonly parents = new WeakMap<Row, Row>();
  private readonly pages = new Map<string, number>();
  private refreshCount = 0;

  constructor(
    private readonly topRows: (paging: Paging) => Promise<Row[]>,
    /** A command that calls `showMore` with its argument. */
    private readonly moreCommand: string,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  get refreshes(): number {
    return this.refreshCount;
  }

  getTreeItem(row: Row): vscode.TreeItem {
    return Object.assign(new vscode.TreeItem(''), row.item(), { id: this.idOf(row) });
  }

  getParent(row: Row): Row | undefined {
    return this.parents.get(row);
  }

  async getChildren(parent?: Row): Promise<Row[]> {
    const rows = await this.load(parent);
    if (parent) for (const row of rows) this.parents.set(row, parent);
    return rows;
  }

  keysOf(row: Row): string[] {
    const parent = this.getParent(row);
    return [...(parent ? this.keysOf(parent) : []), row.key];
  }

  /** The deepest row that the keys lead to, on whichever page it is. */
  async find(keys: readonly string[]): Promise<Row | undefined> {
    let found: Row | undefined;
    for (const key of keys) {
      const child = await this.findChild(found, key);
      if (!child) break;
      found = child;
    }
    return found;
  }

  /** The parent's rows. If `row` is the last of its kind before "Show more", the next page is loaded too. */
  async childrenPast(parent: Row, row: Row): Promise<Row[]> {
    const rows = await this.getChildren(parent);
    const more = rows.findIndex(({ key }) => key.startsWith(MORE));
    // Rows of another kind may stand between the page's last row and its "Show more" row.
    const lastOfPage = rows
      .slice(0, Math.max(more, 0))
      .findLast((each) => each.constructor === row.constructor);
    if (lastOfPage?.key !== row.key) return rows;
    this.showMore(this.idOf(parent));
    return this.getChildren(parent);
  }

  showMore(list: string): void {
    this.pages.set(list, this.pagesOf(list) + 1);
    this.refresh();
  }

  /** Has the view read its rows again, and redraw those that differ. */
  refresh(): void {
    this.refreshCount++;
    this.refreshed.fire();
  }

  dispose(): void {
    this.refreshed.dispose();
  }

  private async findChild(parent: Row | undefined, key: string): Promise<Row | undefined> {
    const list = this.idOf(parent);
    const shown = this.pagesOf(list);
    for (let pages = shown; ; pages *= 2) {
      this.pages.set(list, pages);
      const rows = await this.getChildren(parent);
      const row = rows.find((each) => each.key === key);
      if (!row && rows.some((each) => each.key.startsWith(MORE))) continue;
      if (!row) this.pages.set(list, shown);
      if (pages !== shown) this.refresh();
      return row;
    }
  }

  private async load(parent: Row | undefined): Promise<Row[]> {
    const paging = this.pagingOf(this.idOf(parent));
    try {
      return (await (parent ? parent.children?.(paging) : this.topRows(paging))) ?? [];
    } catch (error) {
      // If thrown, the error would become a notification on every refresh, and its text could hold a link.
      this.onFailure(error);
      return [new NoteRow(messageOf(error), 'error')];
    }
  }

  private pagingOf(list: string): Paging {
    return {
      limit: (pageSize) => pageSize * this.pagesOf(list),
      // The key changes with each page. Otherwise the selection would follow this row to the new end of the list.
      moreRow: (title) =>
        new ActionRow(`${MORE}${this.pagesOf(list)}`, 'ellipsis', {
          title,
          command: this.moreCommand,
          arguments: [list],
        }),
    };
  }

  private pagesOf(list: string): number {
    return this.pages.get(list) ?? 1;
  }

  private idOf(row: Row | undefined): string {
    return row ? `${this.idOf(this.parents.get(row))}/${JSON.stringify(row.key)}` : TOP;
  }
}
