/** Reviewed checkboxes, and the badge that counts what is left. */
import type * as vscode from 'vscode';
import type { Host } from '../host';
import type { LiveLedger } from '../live/live-ledger';
import { counted } from '../plain-text';
import { selectionCommands } from '../sessions/choose';
import type { LedgerView, Tick } from '../tree/ledger-view';
import { FileRow } from './file-row';

export function registerMarks(host: Host, ledger: LiveLedger, { onDidTick }: LedgerView): void {
  async function mark({ row, isTicked }: Tick): Promise<void> {
    if (!(row instanceof FileRow) || row.owner.session === null) return;
    const scope = { session: row.owner.session, ...row.owner.narrowing };
    await ledger.api.markReviewed(scope, [row.file], isTicked);
    await ledger.sync();
  }
  host.own(onDidTick((tick) => host.attempt(() => mark(tick))));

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
