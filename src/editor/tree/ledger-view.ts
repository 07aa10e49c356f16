import * as vscode from 'vscode';
import type { Host } from '../host';
import type { LiveLedger } from '../live/live-ledger';
import { logFailure } from '../notify';
import { wrappable } from '../plain-text';
import { ActionRow, type Paging, type Row } from './row';
import { RowTree } from './row-tree';

// Welcome content is fixed in package.json, so a failure is a message with these rows under it.
const AFTER_FAILURE = [
  new ActionRow('retry', 'refresh', { title: 'Try Again', command: 'agentLineage.refresh' }),
  new ActionRow('log', 'output', { title: 'Show Log', command: 'agentLineage.showLog' }),
];

export interface LedgerView {
  readonly tree: RowTree;
  readonly view: vscode.TreeView<Row>;
}

/** Creates the view `agentLineage.<name>`. It follows the ledger, and says why when that cannot be read. */
export function createLedgerView(
  host: Host,
  ledger: LiveLedger,
  name: string,
  topRows: (paging: Paging) => Promise<Row[]>,
): LedgerView {
  const viewId = `agentLineage.${name}`;
  const tree = new RowTree(
    async (paging) => {
      if (ledger.state.kind === 'opening') await ledger.sync();
      return ledger.state.kind === 'ready' ? topRows(paging) : AFTER_FAILURE;
    },
    `${viewId}.showMore`,
    (error) => logFailure(host.log, error),
  );
  const view = vscode.window.createTreeView(viewId, { treeDataProvider: tree, showCollapseAll: true });

  host.command(`${name}.showMore`, (list: string) => tree.showMore(list));
  host.own(
    tree,
    view,
    vscode.workspace.onDidChangeWorkspaceFolders(() => tree.refresh()),
    ledger.onDidChange(() => {
      view.message = ledger.state.kind === 'failed' ? wrappable(ledger.state.reason) : undefined;
      tree.refresh();
    }),
  );
  return { tree, view };
}
