import * as vscode from 'vscode';
import { dirname, join } from 'node:path';
import { realPathOf } from '../../capture/real-path';
import { beginSave, reportSave } from '../../recorder/person-saves';
import type { Host } from '../host';
import type { LiveLedger } from '../live/live-ledger';
import { inform, offer, warn } from '../notify';
import { reviewCommand } from './selection';

const NAME_LENGTH = 50;

export function registerExport(host: Host, ledger: LiveLedger): void {
  const question = 'Whose changes should be exported?';
  reviewCommand(host, ledger, { name: 'exportPatch', question }, async ({ selection, title }, given) => {
    const path = selection.paths?.[0]?.[0];
    const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? host.home;
    const near = path === undefined ? realPathOf(folder) : dirname(path);
    const here = await ledger.api.patch(selection, near);
    // If the session changed nothing in this checkout, the patch is made for the worktree that it did change.
    const worktree = here.bytes.length === 0 ? here.elsewhere[0] : undefined;
    const { bytes, base, warnings } = worktree ? await ledger.api.patch(selection, worktree) : here;

    for (const warning of warnings) host.log.warn(warning);
    const [first] = warnings;
    const more = warnings.length > 1 ? ` The log has ${warnings.length - 1} more like this.` : '';
    if (first !== undefined) warn(first + more);
    if (bytes.length === 0) {
      inform('The patch is empty, so nothing was saved.');
      return;
    }

    const target = given instanceof vscode.Uri ? given : await askWhere(join(base, fileNameOf(title)));
    if (!target) return;
    // Writing the patch is reported as the person's save, so that an agent's running command does not get it.
    const save = target.scheme === 'file' && beginSave(host.store, target.fsPath, new Date());
    await vscode.workspace.fs.writeFile(target, bytes);
    if (save) reportSave(host.store, save, new Date());
    offer(`Saved the patch. It applies with git apply in ${base}.`, 'Open', () =>
      vscode.commands.executeCommand('vscode.open', target),
    );
  });
}

function askWhere(suggested: string): Thenable<vscode.Uri | undefined> {
  return vscode.window.showSaveDialog({
    title: 'Export Patch',
    defaultUri: vscode.Uri.file(suggested),
    filters: { Patch: ['patch', 'diff'] },
  });
}

function fileNameOf(title: string): string {
  const words = title.slice(0, NAME_LENGTH).match(/[\p{L}\p{N}]+/gu) ?? ['changes'];
  return `${words.join('-').toLowerCase()}.patch`;
}
