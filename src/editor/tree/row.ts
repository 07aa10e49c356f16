import * as vscode from 'vscode';

/** How a row looks. Its id comes from the tree. */
export type RowItem = Omit<vscode.TreeItem, 'id'>;

/** One row of any of our views. A command on a row's menu receives the row. */
export interface Row {
  /** Tells the row from its siblings and stays the same across refreshes, which keeps selection and expansion. */
  readonly key: string;
  item(): RowItem;
  children?(paging: Paging): Promise<Row[]>;
}

/** How much of one list the user has asked to see. */
export interface Paging {
  limit(pageSize: number): number;
  /** The row that lengthens the list by a page. */
  moreRow(label: string): Row;
}

/** A row that only says something. */
export class NoteRow implements Row {
  readonly key = 'note';

  constructor(
    private readonly text: string,
    private readonly icon?: string,
  ) {}

  item(): RowItem {
    return {
      label: '',
      description: this.text,
      tooltip: this.text,
      accessibilityInformation: { label: this.text },
      iconPath: this.icon === undefined ? undefined : new vscode.ThemeIcon(this.icon),
    };
  }
}

/** A row that runs a command, and is labelled with its title. */
export class ActionRow implements Row {
  constructor(
    readonly key: string,
    private readonly icon: string,
    private readonly command: vscode.Command,
  ) {}

  item(): RowItem {
    return { label: this.command.title, iconPath: new vscode.ThemeIcon(this.icon), command: this.command };
  }
}
