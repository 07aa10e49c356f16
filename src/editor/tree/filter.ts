import * as vscode from 'vscode';
import type { RootFilter } from '../../model/session';
import type { Host } from '../host';
import { dotted } from '../plain-text';
import type { Workspace } from '../workspace';

type Toggle = 'archived' | 'allWorkspaces';

/** Which roots both views list. Each workspace remembers its choice. */
export class ViewFilter {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;

  constructor(private readonly host: Host) {
    host.own(this.changed);
    this.registerToggle('archived', 'showArchived', 'hideArchived');
    this.registerToggle('allWorkspaces', 'showAllWorkspaces', 'showThisWorkspace');
  }

  shows(toggle: Toggle): boolean {
    return this.host.context.workspaceState.get(toggle, false);
  }

  async set(toggle: Toggle, shown: boolean): Promise<void> {
    if (shown === this.shows(toggle)) return;
    await this.host.context.workspaceState.update(toggle, shown);
    this.host.setContext(toggle, shown);
    this.changed.fire();
  }

  rootsOf(workspace: Workspace): Omit<RootFilter, 'limit'> {
    return {
      folders: this.shows('allWorkspaces') ? undefined : workspace.paths,
      includeArchived: this.shows('archived'),
    };
  }

  /** The filters that are on, for a view's title. Empty for the default list. */
  get description(): string {
    return dotted(this.shows('allWorkspaces') && 'all workspaces', this.shows('archived') && 'with archived');
  }

  private registerToggle(toggle: Toggle, on: string, off: string): void {
    this.host.command(on, () => this.set(toggle, true));
    this.host.command(off, () => this.set(toggle, false));
    this.host.setContext(toggle, this.shows(toggle));
  }
}
