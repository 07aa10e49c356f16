import * as vscode from 'vscode';
import type { Host } from '../host';
import type { LiveLedger } from '../live/live-ledger';
import { inform, logFailure } from '../notify';
import { EvidenceFileSystem } from './file-system';
import { mayHold } from './multi-diff';
import { explainUnknown, noteLoadedSide } from './open';
import { keepTabContents } from './tab-contents';
import { allTabs, urisOf } from './tabs';
import { EVIDENCE_SCHEME } from './uri';

export function register(host: Host, ledger: LiveLedger): void {
  keepTabContents(host);
  const files = new EvidenceFileSystem(ledger, noteLoadedSide);
  host.command('explainUnknown', explainUnknown);
  host.own(
    files,
    vscode.workspace.registerFileSystemProvider(EVIDENCE_SCHEME, files, {
      isCaseSensitive: true,
      isReadonly: new vscode.MarkdownString('This version of the file comes from the recording.'),
    }),
    ledger.onDidChange(() => {
      if (ledger.state.kind !== 'ready') return;
      rereadOpenEvidence(files).catch((error: unknown) => logFailure(host.log, error));
    }),
  );
}

/** The editor keeps showing a file that it fails to reload, so a tab whose bytes were erased is closed. */
async function rereadOpenEvidence(files: EvidenceFileSystem): Promise<void> {
  const open = [...vscode.workspace.textDocuments.map(({ uri }) => uri), ...allTabs().flatMap(urisOf)];
  const distinct = new Map(open.map((uri) => [uri.toString(), uri]));
  const lost = await files.reread([...distinct.values()].filter(({ scheme }) => scheme === EVIDENCE_SCHEME));

  for (const tab of allTabs()) {
    const why = lost.find(({ uri }) => mayHold(tab, uri))?.why;
    if (why === undefined || tab.isDirty) continue;
    inform(`Closed ${tab.label}. ${why}`);
    await vscode.window.tabGroups.close(tab, true);
  }
}
