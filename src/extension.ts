import * as vscode from 'vscode';
import * as connect from './editor/connect';
import * as files from './editor/files';
import { Host } from './editor/host';
import * as live from './editor/live';
import type { LiveLedger } from './editor/live/live-ledger';
import * as settings from './editor/settings';
import * as snapshots from './editor/snapshots';
import type { LedgerView } from './editor/tree/ledger-view';

/** For the suite that runs inside the editor. Other extensions get nothing. */
export interface TestAccess {
  host: Host;
  ledger: LiveLedger;
  files: LedgerView;
}

/** Nothing here waits for the ledger, so every command exists even when it cannot be opened. */
export function activate(context: vscode.ExtensionContext): TestAccess | undefined {
  const host = new Host(context);
  settings.register(host);
  const ledger = live.register(host);
  snapshots.register(host, ledger);
  connect.register(host, ledger);
  const access = { host, ledger, files: files.register(host, ledger) };
  return context.extensionMode === vscode.ExtensionMode.Test ? access : undefined;
}
