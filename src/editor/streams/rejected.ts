import * as vscode from 'vscode';
import type { Host } from '../host';
import type { LiveLedger } from '../live/live-ledger';
import { logFailure } from '../notify';
import type { Pages } from '../pages/pages';
import { counted } from '../plain-text';
import { rejectedPage } from './rejected-page';

/** Returns the status bar item that counts rejected events. It is hidden and empty while there are none. */
export function registerRejected(host: Host, ledger: LiveLedger, pages: Pages): vscode.StatusBarItem {
  const status = vscode.window.createStatusBarItem('rejected', vscode.StatusBarAlignment.Left);
  status.name = 'Agent Lineage: Rejected Events';
  status.tooltip = 'Agent Lineage could not record these. Click to see why.';
  status.command = 'agentLineage.showRejected';

  async function update(): Promise<void> {
    const count = ledger.state.kind === 'ready' ? await ledger.api.countRejected() : 0;
    const label = counted(count, 'rejected event');
    status.text = count === 0 ? '' : `$(warning) ${label}`;
    status.accessibilityInformation = { label: `Agent Lineage: ${label}` };
    host.setContext('hasRejected', count > 0);
    if (count === 0) status.hide();
    else status.show();
  }

  host.command('showRejected', () =>
    pages.show('rejected', async () => rejectedPage(await ledger.api.rejected())),
  );
  host.command('clearRejected', async () => {
    await ledger.api.clearRejected();
    await ledger.sync();
  });
  host.own(
    status,
    ledger.onDidChange(() => update().catch((error: unknown) => logFailure(host.log, error))),
  );
  return status;
}
