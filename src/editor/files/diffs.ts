/** The commands for diffs that a click on a row does not open: all changes at once, and a file with others' lines. */
import * as vscode from 'vscode';
import { Refusal } from '../../model/refusal';
import { MOST_FILES, openAll } from '../diffs/multi-diff';
import { openComparison } from '../diffs/open';
import { allTabs, shownEvidence } from '../diffs/tabs';
import { toEvidenceUri } from '../diffs/uri';
import type { Host } from '../host';
import type { LiveLedger } from '../live/live-ledger';
import { selectionCommands } from '../sessions/choose';
import { comparisonOf, FileRow, OWN_LINES, WITH_OTHERS } from './file-row';

export function registerDiffs(host: Host, ledger: LiveLedger): void {
  selectionCommands(host, ledger)(
    'openAllChanges',
    'Whose changes should be opened?',
    async (selection, title) => {
      const { files, totals } = await ledger.api.selectedFiles(selection, MOST_FILES);
      await openAll(
        title,
        files.map((file) => comparisonOf(file, title)),
        totals,
      );
    },
  );

  host.command('openRecorded', async (target?: unknown) => {
    if (target instanceof FileRow) return openComparison(target.recorded);
    const { path, key, uri } = shownEvidence(target);
    for (const { input, label } of allTabs()) {
      if (!(input instanceof vscode.TabInputTextDiff) || input.modified.toString() !== uri.toString())
        continue;
      const after = toEvidenceUri(path, { session: key.session, receipt: key.receipt, side: 'after' });
      await vscode.commands.executeCommand(
        'vscode.diff',
        input.original,
        after,
        label.replace(OWN_LINES, WITH_OTHERS),
      );
      return;
    }
    throw new Refusal("Open the file's diff from Files Changed first.");
  });
}
