import { realPathOf } from '../capture/real-path';
import { exportPatch, type Patch, type PatchPart } from '../changes/export-patch';
import type { Fates } from '../changes/fate/fates';
import type { FilesChangedReader } from '../changes/files/files-changed';
import type { DiffCache } from '../changes/lines/diff-cache';
import { markdownOf } from '../changes/log/markdown';
import { type SessionLog, sessionLog } from '../changes/log/session-log';
import type { StoreContext } from '../ledger/database/store-context';
import type { Selection } from '../model/scope';

export interface ExportApi {
  /** If the lineage worked in several checkouts, the patch is for the one that holds the path `near`. */
  patch(selection: Selection, near: string, part?: PatchPart): Patch;
  /** The session's turns, each with what the session and its descendants did for it. */
  log(session: string): SessionLog;
  /** The log as a summary for a pull request, in which the home folder does not appear. */
  logAsMarkdown(session: string, home: string): string;
}

export function exportApi(
  { ledger, store }: StoreContext,
  diffs: DiffCache,
  reader: FilesChangedReader,
  fates: Fates,
): ExportApi {
  const logOf = (session: string): SessionLog => sessionLog(ledger, diffs, reader, session);
  return {
    patch: (selection, near, part = 'recorded') =>
      fates.readFreshly(() => exportPatch(fates, selection, near, part)),

    log: (session) => fates.readFreshly(() => logOf(session)),

    logAsMarkdown: (session, home) =>
      fates.readFreshly(() =>
        markdownOf(logOf(session), fates.look, { homes: [home, realPathOf(home)], store: store.root }),
      ),
  };
}
