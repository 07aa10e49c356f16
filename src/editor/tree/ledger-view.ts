import * as vscode from 'vscode';
import type { Host } from '../host';
import type { LiveLedger } from '../live/live-ledger';
import { logFailure } from '../notify';
import { inert, lines } from '../plain-text';
import type { Paging, Row } from './row';
import { RowTree } from './row-tree';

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
      return ledger.state.kind === 'ready' ? topRows(paging) : [];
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
      view.message = ledger.state.kind === 'failed' ? failureMessage(ledger.state.reason) : undefined;
      tree.refresh();
    }),
  );
  return { tree, view };
}

// Welcome content is fixed in package.json and so cannot hold the reason. A message can, and takes its place.
function failureMessage(reason: string): string {
  return lines(
    'The recorded changes cannot be shown.',
    inert(reason),
    'Recording does not depend on this view.',
    '[Try Again](command:agentLineage.refresh)',
    '[Show Log](command:agentLineage.showLog)',
  );
}
