/** Reviewed checkboxes, and the badge that counts what is left. */
import * as vscode from 'vscode';
import type { Host } from '../host';
import type { LiveLedger } from '../live/live-ledger';
import { counted } from '../plain-text';
import { selectionCommands } from '../sessions/choose';
import type { LedgerView } from '../tree/ledger-view';
import type { Row } from '../tree/row';
import { FileRow } from './file-row';

type Ticks = vscode.TreeCheckboxChangeEvent<Row>['items'];

export function registerMarks(host: Host, ledger: LiveLedger, { view, tree }: LedgerView): void {
  async function mark(ticks: Ticks): Promise<void> {
    try {
      for (const [row, state] of ticks) {
        if (!(row instanceof FileRow) || row.owner.session === null) continue;
        const scope = { session: row.owner.session, ...row.owner.narrowing };
        await ledger.api.markReviewed(scope, [row.file], state === vscode.TreeItemCheckboxState.Checked);
      }
    } catch (error) {
      // The checkbox has already changed on screen, so a refresh puts it back.
      tree.refresh();
      throw error;
    }
    await ledger.sync();
  }
  host.own(view.onDidChangeCheckboxState(({ items }) => host.attempt(() => mark(items))));

  const onSelection = selectionCommands(host, ledger);
  for (const [name, reviewed] of [
    ['markReviewed', true],
    ['markUnreviewed', false],
  ] as const) {
    onSelection(name, "Which session's files should be marked?", async (selection) => {
      await ledger.api.markAllReviewed(selection, reviewed);
      await ledger.sync();
    });
  }
}

export function badgeOf(unreviewed: number): vscode.ViewBadge | undefined {
  return unreviewed > 0
    ? { value: unreviewed, tooltip: `${counted(unreviewed, 'file')} to review` }
    : undefined;
}
