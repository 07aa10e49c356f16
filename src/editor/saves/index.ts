import * as vscode from 'vscode';
import { beginSave, byStoreClock, reportSaveAt, type Save } from '../../recorder/person-saves';
import type { Host } from '../host';
import { debounce } from '../live/debounce';
import type { LiveLedger } from '../live/live-ledger';
import { logFailure } from '../notify';
import { followFileOperations } from './file-operations';

const QUIET_MS = 500;
const MAX_WAIT_MS = 5000;

/** Keeps the person's saves and file operations from being taken for the work of an agent's open call. */
export function register(host: Host, ledger: LiveLedger): void {
  const saves = new Map<string, Save>();
  // The ledger hears nothing of the person's edits, so we make the views read their "changed since" marks again.
  const refresh = debounce(() => ledger.announce(), QUIET_MS, MAX_WAIT_MS);

  /** A save must never fail, or interrupt, because of us. */
  async function withErrorsLogged(
    uri: vscode.Uri,
    work: (path: string) => void | Promise<void>,
  ): Promise<void> {
    try {
      if (uri.scheme === 'file') await work(uri.fsPath);
    } catch (error) {
      logFailure(host.log, error);
    }
  }

  const begin = (uri: vscode.Uri): Promise<void> =>
    withErrorsLogged(uri, (path) => void saves.set(path, beginSave(host.store, path, new Date())));

  const end = (uri: vscode.Uri, document?: vscode.TextDocument): Promise<void> =>
    withErrorsLogged(uri, async (path) => {
      const now = byStoreClock(host.store, new Date());
      // "Save As" and "Save without Formatting" fire no will-save event, so `begin` has not run for them.
      const save = saves.get(path) ?? { name: path, since: now };
      saves.delete(path);
      refresh.request();
      const written =
        save.before && document?.isDirty === false
          ? await vscode.workspace.encode(document.getText(), { encoding: document.encoding })
          : undefined;
      reportSaveAt(host.store, save, now, written);
    });

  followFileOperations(host, () => refresh.request());
  host.own(
    refresh,
    vscode.workspace.onWillSaveTextDocument(({ document }) => begin(document.uri)),
    vscode.workspace.onDidSaveTextDocument((document) => end(document.uri, document)),
    vscode.workspace.onWillSaveNotebookDocument(({ notebook }) => begin(notebook.uri)),
    vscode.workspace.onDidSaveNotebookDocument((notebook) => end(notebook.uri)),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && refresh.request()),
  );
}
