import * as vscode from 'vscode';
import type { Host } from '../host';
import type { ViewContext } from '../tree/view-context';

export interface Arrangement {
  grouping: 'file' | 'turn' | 'session';
  layout: 'list' | 'tree';
}

/** What the rows of Files Changed are built from. */
export type FilesContext = ViewContext & Readonly<Arrangement>;

const COMMANDS: Record<string, Partial<Arrangement>> = {
  groupByFile: { grouping: 'file' },
  groupByTurn: { grouping: 'turn' },
  groupBySession: { grouping: 'session' },
  viewAsList: { layout: 'list' },
  viewAsTree: { layout: 'tree' },
};

/** How a root's files are arranged. Each workspace remembers its choice. */
export class ArrangementChoice {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  constructor(private readonly host: Host) {
    host.own(this.changed);
    for (const [name, choice] of Object.entries(COMMANDS)) host.command(name, () => this.choose(choice));
    this.updateMenuContext();
  }

  get current(): Arrangement {
    return this.host.context.workspaceState.get('arrangement', { grouping: 'file', layout: 'list' });
  }

  private async choose(choice: Partial<Arrangement>): Promise<void> {
    await this.host.context.workspaceState.update('arrangement', { ...this.current, ...choice });
    this.updateMenuContext();
    this.changed.fire();
  }

  private updateMenuContext(): void {
    this.host.setContext('grouping', this.current.grouping);
    this.host.setContext('layout', this.current.layout);
  }
}
