import * as vscode from 'vscode';
import type { Host } from '../host';
import type { LiveLedger } from '../live/live-ledger';
import { say } from '../notify';
import { sessionCommands } from '../sessions/choose';

export function registerSummary(host: Host, ledger: LiveLedger): void {
  sessionCommands(host, ledger)(
    'copySummary',
    { question: 'Whose summary should be copied?' },
    async ({ id }) => {
      await ledger.sync();
      await vscode.env.clipboard.writeText(await ledger.api.logAsMarkdown(id, host.home));
      say('Copied the summary as Markdown.');
    },
  );
}
