import * as vscode from 'vscode';
import { Refusal } from '../../refusal';
import type { Host } from '../host';
import type { LiveLedger } from '../live/live-ledger';
import { sessionKey } from '../sessions/appearance';
import { sessionCommands } from '../sessions/choose';
import { openCommand } from '../snapshots/open';
import type { ViewFilter } from '../tree/filter';
import { createLedgerView, type LedgerView } from '../tree/ledger-view';
import { revealRow } from '../tree/reveal';
import { fileKey, type FileRow } from './file-row';
import { IMPORTED_KEY } from './group-rows';
import { narrowedRows, topRows } from './root-rows';
import { statusDecorations } from './status';

export function register(host: Host, ledger: LiveLedger, filter: ViewFilter): LedgerView {
  let narrowedTo: string | undefined;

  const files = createLedgerView(host, ledger, filter, {
    name: 'files',
    async topRows(scope, paging) {
      try {
        if (narrowedTo !== undefined) return await narrowedRows(scope, narrowedTo);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        // The session was deleted.
        narrow(undefined);
      }
      return topRows(scope, paging);
    },
  });

  function narrow(session: string | undefined): void {
    if (session === narrowedTo) return;
    narrowedTo = session;
    host.setContext('narrowed', session !== undefined);
    files.view.title = session === undefined ? 'Files Changed' : 'Files Changed by One Session';
    files.tree.refresh();
  }

  const onSession = sessionCommands(host, ledger);
  onSession('narrow', { question: 'Whose files should be listed?' }, async ({ id }) => {
    narrow(id);
    const [row] = await files.tree.getChildren();
    if (row) await files.view.reveal(row, { select: false, expand: true });
  });
  onSession('revealInFiles', { question: 'Whose files should be revealed?' }, async ({ id, root }) => {
    narrow(undefined);
    const [first] = id === root ? [] : (await ledger.api.filesWithin(id, 1)).files;
    const below = first ? [...(first.imported ? [IMPORTED_KEY] : []), fileKey(first)] : [];
    await revealRow(files, filter, await ledger.api.session(root), [sessionKey(root), ...below]);
  });
  host.command('openRecorded', (row: FileRow) => {
    const { command, arguments: args = [] } = openCommand(row.recorded);
    return vscode.commands.executeCommand(command, ...(args as unknown[]));
  });
  host.command('clearNarrowing', () => narrow(undefined));
  host.own(vscode.window.registerFileDecorationProvider(statusDecorations));
  return files;
}
