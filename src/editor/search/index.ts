import * as vscode from 'vscode';
import type { Host } from '../host';
import type { LiveLedger } from '../live/live-ledger';
import { pickSearchResult } from './picker';

export function register(host: Host, ledger: LiveLedger): void {
  host.command('search', async () => {
    const result = await pickSearchResult(ledger);
    if (result)
      await vscode.commands.executeCommand('agentLineage.showDetails', result.session.id, result.turn);
  });
}
