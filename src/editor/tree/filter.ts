import * as vscode from 'vscode';
import type { RootFilter } from '../../model/session';
import type { Host } from '../host';
import { dotted } from '../plain-text';
import type { Workspace } from '../workspace';

type Toggle = 'archived' | 'allWorkspaces';

const isShown = ({ context }: Host, toggle: Toggle): boolean => context.workspaceState.get(toggle, false);

/** The roots that the views list, and that choosers offer. */
export function listedRootsOf(host: Host, workspace: Workspace): Omit<RootFilter, 'limit'> {
  return {
    folders: isShown(host, 'allWorkspaces') ? undefined : workspace.paths,
    includeArchived: isShown(host, 'archived'),
  };
}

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
    return isShown(this.host, toggle);
  }

  async set(toggle: Toggle, shown: boolean): Promise<void> {
    if (shown === this.shows(toggle)) return;
    await this.host.context.workspaceState.update(toggle, shown);
    this.host.setContext(toggle, shown);
    this.changed.fire();
  }

  rootsOf(workspace: Workspace): Omit<RootFilter, 'limit'> {
    return listedRootsOf(this.host, workspace);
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
