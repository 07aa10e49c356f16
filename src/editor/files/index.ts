import * as vscode from 'vscode';
import type { Host } from '../host';
import type { LiveLedger } from '../live/live-ledger';
import { createLedgerView, type LedgerView } from '../tree/ledger-view';
import { Workspace } from '../workspace';
import { topRows } from './root-rows';
import { statusDecorations } from './status';

export function register(host: Host, ledger: LiveLedger): LedgerView {
  host.own(vscode.window.registerFileDecorationProvider(statusDecorations));
  return createLedgerView(host, ledger, 'files', async (paging) => {
    const workspace = await Workspace.of(vscode.workspace.workspaceFolders);
    return topRows({ api: ledger.api, workspace, now: new Date() }, paging);
  });
}
