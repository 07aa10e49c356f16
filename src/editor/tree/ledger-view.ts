import * as vscode from 'vscode';
import type { Host } from '../host';
import type { LedgerState, LiveLedger } from '../live/live-ledger';
import { logFailure } from '../notify';
import { dotted, wrappable } from '../plain-text';
import { Workspace } from '../workspace';
import type { ViewFilter } from './filter';
import { ActionRow, type Paging, type Row } from './row';
import { RowSelection } from './row-selection';
import { RowTree } from './row-tree';
import type { ViewContext } from './view-context';

// Welcome content is fixed in package.json and cannot give a reason, so a failure is a message with these rows under
// it.
const AFTER_FAILURE = [
  new ActionRow('retry', 'refresh', { title: 'Try Again', command: 'agentLineage.refresh' }),
  new ActionRow('log', 'output', { title: 'Show Log', command: 'agentLineage.showLog' }),
];

export interface LedgerView {
  readonly tree: RowTree;
  readonly view: vscode.TreeView<Row>;
  readonly selection: RowSelection;
  /** Reads the rows and the title's description again. */
  update(): void;
}

export interface ViewContents {
  name: string;
  /** For the view's title, beside the filters. */
  note?(): string | false;
  topRows(context: ViewContext, paging: Paging): Promise<Row[]>;
  /** When the ledger cannot be read, this view leaves out the reason, because the view above it gives it. */
  briefOnFailure?: boolean;
}

function messageFor(state: LedgerState, isBrief = false): string | undefined {
  if (state.kind === 'failed') return isBrief ? 'The ledger cannot be read.' : wrappable(state.reason);
  return state.kind === 'ready' && state.failure && !isBrief ? wrappable(state.failure) : undefined;
}

/**
 * Creates the view `agentLineage.<name>`. It refreshes with the ledger, and says why if the ledger cannot be read or
 * written.
 */
export function createLedgerView(
  host: Host,
  ledger: LiveLedger,
  filter: ViewFilter,
  contents: ViewContents,
): LedgerView {
  const { name, briefOnFailure } = contents;
  const viewId = `agentLineage.${name}`;
  const tree = new RowTree(
    async (paging) => {
      if (ledger.state.kind === 'opening') await ledger.sync();
      if (ledger.state.kind !== 'ready') return AFTER_FAILURE;
      const workspace = await Workspace.current();
      const context = { api: ledger.api, workspace, filter: filter.rootsOf(workspace), now: new Date() };
      return contents.topRows(context, paging);
    },
    `${viewId}.showMore`,
    (error) => logFailure(host.log, error),
  );
  const view = vscode.window.createTreeView(viewId, {
    treeDataProvider: tree,
    showCollapseAll: true,
    manageCheckboxStateManually: true,
  });
  const selection = new RowSelection(tree, view);
  const describe = (): string => dotted(contents.note?.(), filter.description);

  function update(): void {
    view.message = messageFor(ledger.state, briefOnFailure);
    view.description = describe();
    tree.refresh();
  }

  view.description = describe();
  host.command(`${name}.showMore`, (list: string) => tree.showMore(list));
  host.own(
    tree,
    view,
    selection,
    vscode.workspace.onDidChangeWorkspaceFolders(update),
    ledger.onDidChange(update),
    filter.onDidChange(update),
  );
  return { tree, view, selection, update };
}
